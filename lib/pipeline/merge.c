#include "pipeline/merge.h"

#include "pipeline/load_store.h"

enum { STEP_DROPPED = UINT8_MAX };

typedef struct {
    Step *first, *end;
    BranchOperands operands; /* read after the last step */
} Steps;

static bool reads(const Step *step, Register name)
{
    return step->sources[0] == name || step->sources[1] == name || step->sources[2] == name;
}

/* Whether nothing after `step` can read the value that `name` has there. */
static bool is_dead_after(const Steps *steps, const Step *step, Register name)
{
    if (step->target == name)
        return true;
    while (++step < steps->end) {
        if (reads(step, name))
            return false;
        if (step->target == name)
            return true;
    }
    return name == REGISTER_TEMPORARY && steps->operands.first != name;
}

/* The only step that reads what `producer` writes, if it is in the same group. */
static Step *sole_reader(const Steps *steps, Step *producer)
{
    for (Step *step = producer + 1; step < steps->end && step->kind != STEP_GROUP; step++) {
        if (reads(step, producer->target))
            return is_dead_after(steps, step, producer->target) ? step : NULL;
        if (step->target == producer->target)
            break;
    }
    return NULL;
}

static bool is_written_between(const Step *from, const Step *to, Register name)
{
    while (name != REGISTER_NONE && ++from < to)
        if (from->target == name)
            return true;
    return false;
}

static bool is_used_between(const Step *from, const Step *to, Register name)
{
    for (const Step *step = from + 1; step < to; step++)
        if (reads(step, name))
            return true;
    return is_written_between(from, to, name);
}

static void add_share(Step *to, const Step *from)
{
    to->share = (uint8_t)LESSER(to->share + from->share, UINT8_MAX);
}

static void drop(Step *step)
{
    *step = (Step){.kind = STEP_DROPPED, .target = REGISTER_DISCARD};
}

/* A constant is a copy of nothing, as long as it is there at once. */
static bool is_copy(const Step *step)
{
    return step->kind == STEP_COMPUTE && !step->sources[1] &&
           step->latency <= (step->sources[0] ? 0 : CYCLE);
}

/* The reader of a copy reads the original. */
static bool bypass_copy(Step *copy, Step *reader)
{
    Register original = copy->sources[0];
    if (!is_copy(copy) || is_written_between(copy, reader, original))
        return false;
    for (unsigned index = 0; index < COUNT_OF(reader->sources); index++)
        if (reader->sources[index] == copy->target)
            reader->sources[index] = original;
    add_share(reader, copy);
    drop(copy);
    return true;
}

/* The producer does the reader's work too. Only one of them may be slow, and takes the charge. */
static void absorb_reader(Step *producer, Step *reader)
{
    bool loads = producer->kind == STEP_LOAD;
    if (reader->kind != STEP_COMPUTE ||
        !(loads || producer->kind == STEP_COMPUTE || producer->kind == STEP_COMPUTE_THREE) ||
        (reader->latency > CYCLE) || producer->latency + reader->latency > UINT16_MAX ||
        is_used_between(producer, reader, reader->target))
        return;
    Register other = reader->sources[reader->sources[0] == producer->target];
    if (other != REGISTER_NONE && other != producer->target) {
        if (!loads || producer->sources[2] || producer->latency ||
            is_written_between(producer, reader, other))
            return;
        producer->sources[2] = other;
    }
    producer->target = reader->target;
    producer->latency += reader->latency;
    add_share(producer, reader);
    drop(reader);
}

Step *merge_steps(Step *first, Step *end, const BlockPlan *plan)
{
    Steps steps = {first, end, plan->branch.operands};
    for (Step *step = first; step < end; step++)
        for (Step *reader; step->target != REGISTER_DISCARD && step->target != REGISTER_NONE &&
                           (reader = sole_reader(&steps, step)) && !bypass_copy(step, reader);) {
            absorb_reader(step, reader);
            if (reader->kind != STEP_DROPPED)
                break;
        }

    Step *kept = first;
    for (Step *step = first; step < end; step++) {
        if (step->kind == STEP_LOAD)
            step->kind = load_kind(step);
        if (is_copy(step))
            step->kind = STEP_COPY;
        if (step->kind != STEP_DROPPED)
            *kept++ = *step;
    }
    return kept;
}
