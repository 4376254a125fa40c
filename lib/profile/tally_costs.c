#include "profile/tally_costs.h"

uint64_t tally_executions(const Tally *tally, unsigned instruction)
{
    uint64_t executions = 0;
    for (unsigned i = 0; i < tally->block->stop_count; i++)
        if (tally->block->stops[i].instructions > instruction)
            executions += tally->counters[i];
    return executions;
}

static void add_misses(const EventSet *events, AccessKind kind, const uint64_t *counters,
                       uint64_t *costs)
{
    costs[events->slot[EVENT_I1MR + kind]] += counters[0];
    costs[events->slot[EVENT_ILMR + kind]] += counters[1];
    if (events->groups & GROUP_WRITE_BACK)
        costs[events->slot[EVENT_ILDMR + kind]] += counters[2];
    if (events->groups & GROUP_CACHE_USE)
        for (unsigned event = EVENT_ACCOST1; event <= EVENT_SPLOSS2; event++)
            costs[events->slot[event]] += counters[USE_COUNTERS_START + event - EVENT_ACCOST1];
}

static void add_accesses(const EventSet *events, const Tally *tally, Costs *costs)
{
    const Block *block = tally->block;
    for (unsigned i = 0; i < block->access_count; i++) {
        const Access *access = &block->accesses[i];
        uint64_t executions = access->guarded ? -tally->counters[access->counter - 1] : 0;
        for (unsigned stop = 0; stop < block->stop_count; stop++)
            if (block->stops[stop].accesses > i)
                executions += tally->counters[stop];
        costs[access->instruction][events->slot[EVENT_IR + access->kind]] += executions;
        add_misses(events, access->kind, &tally->counters[access->counter],
                   costs[access->instruction]);
    }
}

static void add_exits(const EventSet *events, const Tally *tally, Costs *costs)
{
    const Block *block = tally->block;
    const uint8_t *slot = events->slot;
    uint64_t reached = 0;
    for (unsigned i = block->stop_count; i-- > 0;) {
        const Stop *stop = &block->stops[i];
        const CodeInstruction *instruction = &block->instructions[stop->instructions - 1];
        uint64_t *own = costs[stop->instructions - 1];
        reached += tally->counters[i];
        if ((events->groups & GROUP_BRANCH) && (stop->is_conditional || stop->is_indirect)) {
            own[slot[stop->is_indirect ? EVENT_BI : EVENT_BC]] += reached;
            own[slot[stop->is_indirect ? EVENT_BIM : EVENT_BCM]] +=
                tally->counters[block->miss_counters + i];
        }
        if (stop->repeats) {
            own[slot[EVENT_CT]] +=
                tally->counters[i] * ((uint64_t)block->per_repeat - instruction->ct);
            own[slot[EVENT_CL]] +=
                tally->counters[i] * ((uint64_t)block->per_repeat - instruction->cl);
        }
        if (stop->is_system_call && block->system_call_counters)
            for (unsigned event = EVENT_SYSCOUNT; event <= EVENT_SYSCPUTIME; event++)
                own[slot[event]] +=
                    tally->counters[block->system_call_counters + event - EVENT_SYSCOUNT];
    }
}

void tally_costs(const EventSet *events, const Tally *tally, Costs *costs)
{
    const Block *block = tally->block;
    const uint8_t *slot = events->slot;
    for (unsigned i = 0; i < block->instruction_count; i++) {
        const CodeInstruction *instruction = &block->instructions[i];
        uint64_t executions = tally_executions(tally, i);
        uint64_t *own = costs[i];
        costs_clear(events, own);
        own[SLOT_IR] = executions;
        own[slot[EVENT_CT]] = executions * instruction->ct;
        own[slot[EVENT_CL]] = executions * instruction->cl;
        own[slot[EVENT_GE]] = executions * instruction->locks;
        if (instruction->fetch_counter)
            add_misses(events, ACCESS_FETCH, &tally->counters[instruction->fetch_counter], own);
        if (block->plan) {
            for (Cause cause = CAUSE_DEPENDENCES; cause < CAUSE_COUNT; cause++)
                own[slot[EVENT_CYUSE + cause]] =
                    tally->counters[block->waits + wait_offset(block->instruction_count, cause, i)];
            FixedCost fixed = pipeline_fixed_cost(block->plan, i);
            own[slot[EVENT_CYUSE]] = executions * fixed.useful;
            own[slot[EVENT_CYDEP]] += executions * fixed.contention;
            costs_complete(events, own);
        }
    }
    if (events->groups & GROUP_CACHE)
        add_accesses(events, tally, costs);
    add_exits(events, tally, costs);
}
