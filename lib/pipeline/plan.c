/* Turns a block's bytes into a plan: renames it, finds its busiest ports and forms groups. */
#include "pipeline/core.h"
#include "pipeline/merge.h"
#include "pipeline/plan_dispatch.h"
#include "pipeline/plan_fetch.h"
#include "pipeline/plan_scheduler.h"
#include "pipeline/steps.h"

#include <string.h>

enum {
    TRACKED_PORT_SETS = 2, /* each costs a step in every run */
    MAX_STEPS = MAX_BLOCK_INSTRUCTIONS * (1 + MAX_INSTRUCTION_STEPS) + TRACKED_PORT_SETS,
    MAX_GROUP_SLOTS = 12,
};

typedef struct {
    Chip *chip;
    const Cpu *cpu;
    BlockPlan *plan; /* all but the steps */
    unsigned count;  /* of instructions, without a final rep string instruction */
    Renamed renamed[MAX_BLOCK_INSTRUCTIONS];
    FixedCost fixed[MAX_BLOCK_INSTRUCTIONS];
    uint32_t dispatch_time; /* their sum */
    uint16_t shares[MAX_BLOCK_INSTRUCTIONS];
    unsigned bound_count;
    PortBound bounds[TRACKED_PORT_SETS];
    Step *next_step;
    Step steps[MAX_STEPS];
} Planner;

static void sum_dispatch(Planner *planner)
{
    for (unsigned index = 0; index < planner->count; index++) {
        planner->plan->micro_ops += planner->renamed[index].slots;
        planner->plan->progress += planner->fixed[index].useful;
        planner->dispatch_time += dispatch_time_of(planner->fixed[index]);
    }
}

static bool may_share_line(const Instruction *first, const Instruction *second)
{
    int64_t apart = (int64_t)first->displacement - second->displacement;
    return first->base == second->base && first->index == second->index &&
           GREATER(apart, -apart) < 1 << LINE_SHIFT;
}

/* A fused pair executes on one port. It is one of the branch's, and if the pair has a result, one
 * that can compute it. */
static uint32_t ports_for(const Renamed *renamed, const PortUse *use)
{
    if (use->stage != STAGE_OPERATE)
        return use->ports;
    if (renamed->is_fused)
        return 0;
    if (renamed->slots || !renamed[-1].outputs.count || renamed[-1].outputs.at[0] >= REGISTER_FLAGS)
        return use->ports;
    uint32_t common = 0;
    for (unsigned index = 0; index < renamed[-1].cost->use_count; index++)
        common |= use->ports & renamed[-1].cost->uses[index].ports;
    return common ? common : use->ports;
}

/* Stores to one line are committed together. The block is taken to follow itself. */
static void add_commits(const Planner *planner, PortLoad *load)
{
    const LoadStoreDescription *unit = &planner->cpu->load_store;
    const Renamed *end = planner->renamed + planner->count;
    const Instruction *last_store = NULL;
    for (const Renamed *renamed = planner->renamed; renamed < end; renamed++)
        if (renamed->instruction.store_size)
            last_store = &renamed->instruction;
    uint32_t merging = unit->narrow_commit;
    for (const Renamed *renamed = planner->renamed; last_store && renamed < end; renamed++) {
        const Instruction *store = &renamed->instruction;
        if (!store->store_size)
            continue;
        if (!may_share_line(last_store, store)) {
            bool is_narrow = store->store_size < sizeof(uint32_t);
            port_load_add(load, COMMIT_PORT, unit->commit + is_narrow * merging, renamed->index);
            merging *= !is_narrow;
        }
        last_store = store;
    }
}

/* Ports that keep up with dispatch need no clock, nor do those that are done within the cycle that
 * a branch may take. */
static void find_busy_ports(Planner *planner)
{
    PortLoad load;
    load.count = 0;
    for (const Renamed *renamed = planner->renamed; renamed < planner->renamed + planner->count;
         renamed++) {
        const Cost *cost = renamed->cost;
        for (unsigned use = 0; use < cost->use_count && !renamed->is_eliminated; use++)
            port_load_add(&load, ports_for(renamed, &cost->uses[use]), cost->uses[use].busy,
                          renamed->index);
    }
    add_commits(planner, &load);
    uint32_t floor = GREATER(planner->dispatch_time, planner->plan->ending ? CYCLE : 0U);
    planner->bound_count = port_bounds(&load, floor, planner->bounds, TRACKED_PORT_SETS);
}

/* A set of ports is a register that each run advances by the block's work for them. */
static void add_port_step(Planner *planner, const PortBound *bound)
{
    Register clock = port_set_clock(&planner->chip->port_sets, bound->ports);
    if (clock != REGISTER_NONE)
        *planner->next_step++ = (Step){
            .kind = STEP_COMPUTE,
            .sources = {clock},
            .target = clock,
            .charge = (uint8_t)bound->user,
            .latency = (uint16_t)LESSER(bound->time, UINT16_MAX),
        };
}

static void add_steps(Planner *planner, const Renamed *renamed)
{
    Step *own = planner->next_step;
    planner->next_step = write_steps(planner->cpu, renamed, own);
    assign_share(renamed, planner->shares[renamed->index], planner->steps, own, planner->next_step);
    for (unsigned index = 0; index < planner->bound_count; index++)
        if (planner->bounds[index].user == renamed->index)
            add_port_step(planner, &planner->bounds[index]);
}

/* What a group holds from dispatch to retirement. */
typedef struct {
    uint32_t slots, integers, vectors, stores;
} Holdings;

static Holdings holding_also(Holdings holdings, const Renamed *renamed)
{
    holdings.slots += renamed->slots;
    holdings.stores += renamed->instruction.store_size != 0;
    if (renamed->instruction.writes.count && !renamed->is_eliminated) {
        holdings.integers += renamed->instruction.writes.at[0] < REGISTER_VECTOR;
        holdings.vectors += is_vector_register(renamed->instruction.writes.at[0]);
    }
    return holdings;
}

/* Reorder buffer entries, scaled up if the registers or the store queue would run out sooner. */
static uint32_t window_use(const Cpu *cpu, Holdings holdings)
{
    const BackEndDescription *back_end = &cpu->back_end;
    uint32_t stores = holdings.stores * back_end->window / cpu->load_store.store_queue;
    uint32_t integers = holdings.integers * back_end->window / back_end->integer_registers;
    uint32_t vectors = holdings.vectors * back_end->window / back_end->vector_registers;
    return GREATER(GREATER(holdings.slots, stores), GREATER(integers, vectors));
}

/* Plans as many instructions from `first` on as fit a group. Returns the next. */
static unsigned add_group(Planner *planner, unsigned first, Group *group)
{
    Holdings holdings = {0};
    unsigned next = first;
    for (; next < planner->count; next++) {
        holdings = holding_also(holdings, &planner->renamed[next]);
        uint32_t use = window_use(planner->cpu, holdings);
        if (next > first && (holdings.slots > MAX_GROUP_SLOTS || use > WINDOW_CELL))
            break;
        add_steps(planner, &planner->renamed[next]);
        group->dispatch_time += dispatch_time_of(planner->fixed[next]);
        group->window_use = (uint16_t)LESSER(use, WINDOW_CELL);
    }
    return next;
}

static void add_groups(Planner *planner)
{
    planner->next_step = planner->steps;
    Group first = {0};
    unsigned next = add_group(planner, 0, &first);
    planner->plan->dispatch_time = first.dispatch_time;
    planner->plan->progress += (uint64_t)first.window_use << WINDOW_SHIFT;
    while (next < planner->count) {
        Step *step = planner->next_step++;
        *step = (Step){.kind = STEP_GROUP};
        next = add_group(planner, next, &step->group);
    }
    planner->next_step = merge_steps(planner->steps, planner->next_step, planner->plan);
    planner->plan->steps_size =
        (uint16_t)((size_t)(planner->next_step - planner->steps) * sizeof(Step));
}

static void plan_branch(const BranchDescription *description, const Renamed *last, BlockPlan *plan)
{
    bool uses_return_stack = plan->ending == BRANCH_CALL || plan->ending == BRANCH_INDIRECT_CALL ||
                             plan->ending == BRANCH_RETURN;
    uint32_t time = uses_return_stack ? description->call : description->taken;
    plan->branch.hash = hash_of(last->source->address) | 1;
    plan->branch.footprint = (uint8_t)((plan->end - 1) >> 2 & ((1U << description->path_bits) - 1));
    plan->branch.taken_work = fetch_work(FETCH_CYCLE - 1, time / (CYCLE / 2), 0);
    plan->branch.taken_time = (uint16_t)time;
}

static PlannedString plan_string(const Renamed *string)
{
    const Instruction *instruction = &string->instruction;
    return (PlannedString){
        .start_up = string->cost->throughput,
        .per_element = string->cost->per_repeat,
        .first_access = (uint16_t)string->source->first_access,
        .access_count = (uint8_t)string->source->access_count,
        .element_size = (uint8_t)GREATER(instruction->load_size, instruction->store_size),
        .stores = instruction->store_size,
    };
}

static BlockPlan *assemble(const Planner *planner)
{
    size_t steps_size = planner->plan->steps_size;
    size_t work_size = planner->plan->instruction_count * sizeof(FixedCost);
    BlockPlan *plan = arena_alloc(&planner->chip->plans, sizeof *plan + steps_size + work_size);
    *plan = *planner->plan;
    memcpy(plan->steps, planner->steps, steps_size);
    memcpy((char *)plan->steps + steps_size, planner->fixed, work_size);
    return plan;
}

BlockPlan *pipeline_plan(Chip *chip, const BlockInstruction *instructions, unsigned count)
{
    BlockPlan plan = {
        .end = instructions[count - 1].address + instructions[count - 1].length,
        .number = chip->plan_count++,
        .instruction_count = (uint8_t)count,
    };
    plan.size = (uint16_t)(plan.end - instructions[0].address);
    Planner planner;
    planner.chip = chip;
    planner.cpu = chip->cpu;
    planner.plan = &plan;
    planner.dispatch_time = 0;
    rename_block(chip->cpu, instructions, count, planner.renamed, &plan.branch);

    const Renamed *last = &planner.renamed[count - 1];
    if (last->instruction.traits & TRAIT_REPEATED) {
        plan.ending = ENDING_REPEATED_STRING;
        plan.string = plan_string(last);
        planner.fixed[--count] = (FixedCost){0};
    } else {
        plan.ending = last->instruction.branch;
        plan_branch(&chip->cpu->branches, last, &plan);
    }
    planner.count = count;
    plan_fetch(&chip->cpu->front_end, planner.renamed, count, &plan);
    plan.taken_gap = plan_dispatch(&chip->cpu->back_end, planner.renamed, count, planner.fixed);
    sum_dispatch(&planner);
    find_busy_ports(&planner);
    plan_scheduler(&chip->cpu->back_end, planner.renamed, count, planner.shares);
    add_groups(&planner);
    return assemble(&planner);
}

BlockPlan *pipeline_plan_part(Chip *chip, const BlockPlan *whole, unsigned count)
{
    BlockPlan *plan = arena_alloc(&chip->plans, sizeof *plan);
    *plan = (BlockPlan){
        .number = chip->plan_count++,
        .instruction_count = whole->instruction_count,
        .end = whole->end - whole->size,
    };
    for (unsigned index = 0; index < count; index++) {
        plan->progress += pipeline_fixed_cost(whole, index).useful;
        plan->dispatch_time += dispatch_time_of(pipeline_fixed_cost(whole, index));
    }
    return plan;
}

FixedCost pipeline_fixed_cost(const BlockPlan *plan, unsigned index)
{
    return ((const FixedCost *)steps_end(plan))[index];
}
