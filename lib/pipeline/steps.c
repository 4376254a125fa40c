#include "pipeline/steps.h"

#include "base/compiler.h"

static const RegisterList temporary = {1, {REGISTER_TEMPORARY}};

typedef struct {
    const Cpu *cpu;
    const Renamed *renamed;
    const Instruction *instruction;
    Step *next;
} Writer;

static Step *add_step(Writer *writer, StepKind kind, uint32_t latency)
{
    *writer->next = (Step){
        .kind = (uint8_t)kind,
        .target = REGISTER_DISCARD,
        .charge = writer->renamed->index,
        .latency = (uint16_t)LESSER(latency, UINT16_MAX),
    };
    return writer->next++;
}

/* Takes up to three inputs off the end of the list. */
static Step *add_compute(Writer *writer, RegisterList *inputs, uint32_t latency)
{
    Step *step = add_step(writer, inputs->count > 2 ? STEP_COMPUTE_THREE : STEP_COMPUTE, latency);
    for (unsigned index = 0; index < COUNT_OF(step->sources) && inputs->count; index++)
        step->sources[index] = inputs->at[--inputs->count];
    return step;
}

/* Joins inputs in the temporary register until at most `limit` are left. */
static void reduce(Writer *writer, RegisterList *inputs, unsigned limit)
{
    while (inputs->count > limit) {
        add_compute(writer, inputs, 0)->target = REGISTER_TEMPORARY;
        inputs->at[inputs->count++] = REGISTER_TEMPORARY;
    }
}

static Register reduce_to_one(Writer *writer, RegisterList inputs)
{
    reduce(writer, &inputs, 1);
    return inputs.count ? inputs.at[0] : REGISTER_NONE;
}

static void set_outputs(Writer *writer, Step *step, const RegisterList *outputs)
{
    for (unsigned index = 0; index < outputs->count; index++) {
        if (index) {
            step = add_step(writer, STEP_COMPUTE, 0);
            step->sources[0] = outputs->at[0];
        }
        step->target = outputs->at[index];
    }
}

static void compute(Writer *writer, RegisterList inputs, const RegisterList *outputs,
                    uint32_t latency)
{
    reduce(writer, &inputs, COUNT_OF(writer->next->sources));
    set_outputs(writer, add_compute(writer, &inputs, latency), outputs);
}

static Step *add_access(Writer *writer, StepKind kind, unsigned access, Register operand,
                        uint32_t latency)
{
    const Instruction *instruction = writer->instruction;
    Step *step = add_step(writer, kind, latency);
    step->sources[0] = instruction->base;
    step->sources[1] = instruction->index;
    step->sources[2] = operand;
    step->access = (uint16_t)(writer->renamed->source->first_access + access);
    uint16_t size = kind == STEP_STORE ? instruction->store_size : instruction->load_size;
    step->size = (uint8_t)LESSER(size, UINT8_MAX);
    return step;
}

/* Only whole general registers are renamed, when loaded as they are or changed in place. */
static uint16_t forward_time(const Writer *writer)
{
    const LoadStoreDescription *unit = &writer->cpu->load_store;
    const Instruction *instruction = writer->instruction;
    if (instruction->traits & TRAIT_VECTOR)
        return (uint16_t)unit->vector_forward;
    if (!unit->renamed_pairs || instruction->load_size < sizeof(uint32_t) ||
        !(instruction->traits & TRAIT_TRANSFER || instruction->store_size))
        return (uint16_t)unit->forward;
    return instruction->base == REGISTER_X86_RSP && !instruction->index ? 0 : FORWARD_IF_PREDICTED;
}

static Step *add_load(Writer *writer, unsigned access, Register operand, uint32_t latency)
{
    const LoadStoreDescription *unit = &writer->cpu->load_store;
    Step *step = add_access(writer, STEP_LOAD, access, operand, latency);
    step->load_latency = (uint16_t)unit->latency;
    if (writer->instruction->traits & TRAIT_VECTOR)
        step->load_latency += unit->vector_latency;
    else if (unit->delays_any_index ? writer->instruction->index
                                    : writer->instruction->traits & TRAIT_SCALED_INDEX)
        step->load_latency += unit->indexed_latency;
    step->forward = forward_time(writer);
    return step;
}

static void gather(Writer *writer)
{
    const Renamed *renamed = writer->renamed;
    for (unsigned lane = 0; lane < LESSER(renamed->source->access_count, MAX_GATHERED); lane++)
        add_load(writer, lane, lane ? REGISTER_TEMPORARY : REGISTER_NONE, 0)->target =
            REGISTER_TEMPORARY;
    RegisterList inputs = renamed->inputs;
    list_register(&inputs, REGISTER_TEMPORARY);
    compute(writer, inputs, &renamed->outputs, renamed->latency);
}

static void load(Writer *writer, const RegisterList *outputs)
{
    Register operand = reduce_to_one(writer, writer->renamed->inputs);
    set_outputs(writer, add_load(writer, 0, operand, writer->renamed->latency), outputs);
}

/* Valgrind has found its result dead. It is taken to hit. */
static void load_without_address(Writer *writer)
{
    const Renamed *renamed = writer->renamed;
    RegisterList inputs = renamed->inputs;
    list_register(&inputs, writer->instruction->base);
    list_register(&inputs, writer->instruction->index);
    compute(writer, inputs, &renamed->outputs, renamed->latency + writer->cpu->load_store.latency);
}

static void store(Writer *writer)
{
    const Renamed *renamed = writer->renamed;
    if (renamed->latency)
        compute(writer, renamed->inputs, &temporary, renamed->latency);
    add_access(writer, STEP_STORE, 0,
               reduce_to_one(writer, renamed->latency ? temporary : renamed->inputs), 0);
    if (renamed->outputs.count)
        compute(writer, renamed->inputs, &renamed->outputs, GREATER(renamed->latency, CYCLE));
}

/* The store is through the last access: push [x] and movs write elsewhere than they read. */
static void load_and_store(Writer *writer)
{
    const Renamed *renamed = writer->renamed;
    RegisterList results = temporary;
    for (unsigned index = 0; index < renamed->outputs.count; index++)
        list_register(&results, renamed->outputs.at[index]);
    load(writer, &results);
    add_access(writer, STEP_STORE, renamed->source->access_count - 1, REGISTER_TEMPORARY, 0);
}

/* push or pop of a register. */
static void save_or_restore(Writer *writer)
{
    const Renamed *renamed = writer->renamed;
    if (writer->instruction->store_size) {
        add_access(writer, STEP_PUSH, 0, renamed->inputs.at[0], 0);
    } else {
        Step *step = add_load(writer, 0, REGISTER_NONE, 0);
        step->kind = STEP_POP;
        step->target = renamed->outputs.at[0];
    }
}

/* The stack engine follows a constant added to the stack pointer. */
static bool only_moves_stack(const Writer *writer)
{
    const RegisterList *inputs = &writer->renamed->inputs, *outputs = &writer->renamed->outputs;
    return writer->cpu->back_end.stack_adjustment && inputs->count == 1 && outputs->count == 1 &&
           inputs->at[0] == REGISTER_X86_RSP && outputs->at[0] == REGISTER_X86_RSP;
}

static void order(Writer *writer)
{
    const Renamed *renamed = writer->renamed;
    uint32_t traits = writer->instruction->traits, time = renamed->cost->throughput;
    Register operand = reduce_to_one(writer, renamed->inputs);
    Step *step;
    if (traits & TRAIT_LOCKED && renamed->source->access_count) {
        step = add_access(writer, STEP_SPECIAL, 0, operand, time);
        step->special = SPECIAL_ATOMIC;
    } else {
        step = add_step(writer, STEP_SPECIAL, time);
        step->special = traits & TRAIT_SERIALIZING ? SPECIAL_SERIALIZE : SPECIAL_FENCE;
    }
    set_outputs(writer, step, &renamed->outputs);
}

static Step *add_with_operand(Writer *writer, Special special)
{
    Step *step = add_step(writer, STEP_SPECIAL, 0);
    step->special = (uint8_t)special;
    step->access = (uint16_t)writer->renamed->source->operand;
    return step;
}

static void prefetch(Writer *writer)
{
    Step *step = add_with_operand(writer, SPECIAL_PREFETCH);
    step->sources[0] = writer->instruction->base;
    step->sources[1] = writer->instruction->index;
}

/* The table's latency is that of the longest quotient. */
static void divide(Writer *writer)
{
    const Renamed *renamed = writer->renamed;
    uint32_t further_digits =
        (renamed->source->operand_bits - 1) / writer->cpu->back_end.quotient_bits;
    uint32_t latency = renamed->latency - LESSER(further_digits * CYCLE, renamed->latency);
    Register operand = reduce_to_one(writer, renamed->inputs);
    if (renamed->source->access_count)
        add_load(writer, 0, operand, latency)->target = REGISTER_TEMPORARY;
    else
        compute(writer, (RegisterList){1, {operand}}, &temporary, latency);
    Step *step = add_with_operand(writer, SPECIAL_QUOTIENT);
    step->sources[0] = REGISTER_TEMPORARY;
    set_outputs(writer, step, &renamed->outputs);
}

static void operate(Writer *writer)
{
    const Renamed *renamed = writer->renamed;
    const Instruction *instruction = writer->instruction;
    bool loads = renamed->source->access_count && instruction->load_size;
    bool stores = renamed->source->access_count && instruction->store_size;
    if (instruction->traits & (TRAIT_LOCKED | TRAIT_FENCE | TRAIT_SERIALIZING))
        order(writer);
    else if (renamed->source->operand_bits && writer->cpu->back_end.quotient_bits)
        divide(writer);
    else if (loads && instruction->traits & TRAIT_GATHER)
        gather(writer);
    else if (instruction->traits & TRAIT_STACK && loads != stores &&
             renamed->inputs.count + renamed->outputs.count == 1)
        save_or_restore(writer);
    else if (loads && stores)
        load_and_store(writer);
    else if (loads)
        load(writer, &renamed->outputs);
    else if (stores)
        store(writer);
    else if (instruction->load_size && renamed->outputs.count)
        load_without_address(writer);
    else if (renamed->outputs.count && !only_moves_stack(writer))
        compute(writer, renamed->inputs, &renamed->outputs, renamed->latency);
}

Step *write_steps(const Cpu *cpu, const Renamed *renamed, Step *steps)
{
    const Instruction *instruction = &renamed->instruction;
    Writer writer = {cpu, renamed, instruction, steps};
    if (instruction->branch) {
        /* Return addresses are taken to hit. */
        if (loads_its_target(renamed))
            add_load(&writer, 0, REGISTER_NONE, 0)->target = REGISTER_TEMPORARY;
    } else if (instruction->traits & TRAIT_PREFETCH) {
        if (renamed->source->operand_bits)
            prefetch(&writer);
    } else if (!(instruction->traits & TRAIT_NOP)) {
        operate(&writer);
    }
    if (instruction->traits & TRAIT_WRITES_BACK) {
        Step *update = add_step(&writer, STEP_COMPUTE, CYCLE);
        update->sources[0] = update->target = instruction->base;
        update->sources[1] = instruction->index;
    }
    return writer.next;
}
