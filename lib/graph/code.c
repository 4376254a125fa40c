#include "graph/code.h"

#include "base/alloc.h"
#include "graph/ledger.h"

enum { USE_EVENTS = 4, SYSTEM_CALL_EVENTS = 3 };

static unsigned draft_length(const BlockDraft *draft)
{
    const CodeInstruction *last = &draft->instructions[draft->instruction_count - 1];
    return last->offset + last->length;
}

static void grow_quick_stops(Code *code)
{
    size_t capacity = code->quick_capacity, modelled = code->options.chip ? capacity : 0;
    char *memory = mem_alloc((capacity + 1) * (sizeof(QuickStop) + sizeof(Claims)) +
                             2 * modelled * sizeof(ModelStop));
    QuickStop *quick_stops = (QuickStop *)(memory + -(uintptr_t)memory % sizeof(QuickStop));
    ModelStop *model_stops = (ModelStop *)(quick_stops + capacity);
    Claims *claims = (Claims *)(model_stops + 2 * modelled);
    for (size_t i = 0; i < code->stops.count; i++) {
        quick_stops[i] = code->quick_stops[i];
        claims[i] = code->claims[i];
        for (unsigned way = 0; modelled && way < 2; way++)
            model_stops[way * modelled + i] = code->model_stops[way][i];
    }
    mem_free(code->quick_memory);
    code->quick_memory = memory;
    code->quick_stops = quick_stops;
    code->claims = claims;
    code->model_stops[0] = model_stops;
    code->model_stops[1] = model_stops + modelled;
}

/* NULL if a header could not name it. */
static Block *allocate(Code *code, unsigned stop_count)
{
    size_t needed = code->stops.count + stop_count;
    if (needed > MAX_STOPS || code->blocks.count >= MAX_STOPS)
        return NULL;
    if (needed > code->quick_capacity) {
        code->quick_capacity = LESSER(16 * needed + 1024, MAX_STOPS);
        grow_quick_stops(code);
    }
    return arena_alloc(&code->memory, sizeof(Block) + stop_count * sizeof(Stop));
}

static uint16_t take_counters(Block *block, unsigned count)
{
    uint16_t first = block->counter_count;
    block->counter_count += count;
    return first;
}

static void copy_instructions(const CodeOptions *options, Block *block, const BlockDraft *draft)
{
    for (unsigned i = 0; i < block->instruction_count; i++) {
        CodeInstruction *instruction = &block->instructions[i];
        *instruction = draft->instructions[i];
        if (options->events->groups & GROUP_COSTS) {
            Price price =
                price_bytes(options->cpu, draft->bytes + instruction->offset, instruction->length);
            instruction->ct = price.ct;
            instruction->cl = price.cl;
            instruction->match = (uint8_t)price.match;
            block->per_repeat = price.per_repeat;
        }
    }
}

static void add_cache_counters(const CodeOptions *options, Block *block)
{
    unsigned groups = options->events->groups;
    bool line_use = groups & GROUP_CACHE_USE;
    unsigned width = line_use ? USE_COUNTERS_START + USE_EVENTS : 2 + !!(groups & GROUP_WRITE_BACK);
    uint64_t previous_line = UINT64_MAX;
    CodeInstruction *fetching = block->instructions;
    for (unsigned i = 0; i < block->instruction_count; i++) {
        CodeInstruction *instruction = &block->instructions[i];
        uint64_t last_byte = block_instruction_address(block, i) + instruction->length - 1;
        uint64_t line = last_byte >> options->fetch_line_shift;
        if (line != previous_line) {
            instruction->fetch_counter = take_counters(block, width);
            fetching = instruction;
        } else {
            fetching->same_line++;
        }
        previous_line = line;
    }
    for (unsigned i = 0; i < block->access_count; i++) {
        take_counters(block, block->accesses[i].guarded);
        block->accesses[i].counter = take_counters(block, width);
    }
}

static void plan_pipeline(const CodeOptions *options, Block *block, const BlockDraft *draft)
{
    BlockInstruction instructions[MAX_BLOCK_INSTRUCTIONS];
    unsigned access = 0;
    for (unsigned i = 0; i < block->instruction_count; i++) {
        unsigned first = access;
        while (access < block->access_count && block->accesses[access].instruction == i)
            access++;
        instructions[i] = (BlockInstruction){
            .address = block_instruction_address(block, i),
            .bytes = draft->bytes + block->instructions[i].offset,
            .length = block->instructions[i].length,
            .first_access = first,
            .access_count = access - first,
        };
    }
    for (unsigned i = 0; i < draft->operand_count; i++) {
        BlockInstruction *instruction = &instructions[draft->operands[i].instruction];
        instruction->operand = block->access_count + i;
        instruction->operand_bits = draft->operands[i].bits;
    }
    block->plan = pipeline_plan(options->chip, instructions, block->instruction_count);
    block->waits =
        (uint16_t)(take_counters(block, block->instruction_count * COUNTERS_PER_INSTRUCTION) +
                   waits_start(block->instruction_count));
}

static void sum_instructions(Stop *stop, QuickStop *quick)
{
    const Block *block = stop->block;
    const CodeInstruction *last = &block->instructions[stop->instructions - 1];
    stop->last_byte = (uint16_t)(last->offset + last->length - 1);
    for (const CodeInstruction *instruction = block->instructions; instruction <= last;
         instruction++) {
        bool repeating = instruction == last && stop->repeats;
        quick->sums.ct += repeating ? block->per_repeat : instruction->ct;
        quick->sums.cl += repeating ? block->per_repeat : instruction->cl;
        stop->locks += instruction->locks;
    }
    quick->sums.instructions = stop->instructions;
    quick->flags |= stop->locks ? QUICK_HAS_LOCKS : 0;
}

static void sum_accesses(const Stop *stop, QuickStop *quick)
{
    for (unsigned i = 0; i < stop->accesses; i++)
        quick->sums.writes += stop->block->accesses[i].kind == ACCESS_WRITE;
    quick->sums.reads = stop->accesses - quick->sums.writes;
}

static void sum_branches(const Code *code, Stop *stop, QuickStop *quick)
{
    quick->branch = predictor_no_step(0);
    for (const Stop *passed = stop->block->stops; passed <= stop; passed++) {
        if (!passed->is_conditional && !passed->is_indirect)
            continue;
        unsigned site = stop_branch_site(code, passed);
        bool taken = (passed == stop) != passed->is_inverted;
        quick->branch = passed->is_indirect ? predictor_no_step(site) : predictor_step(site, taken);
        quick->flags |= quick->sums.conditionals ? QUICK_EARLIER_BRANCHES : 0;
        quick->flags |= passed->is_indirect ? QUICK_IS_INDIRECT : QUICK_HAS_CONDITIONAL;
        quick->sums.conditionals += passed->is_conditional;
        stop->branch_counter = stop->block->miss_counters + passed->index;
    }
}

/* Numbers the stop, and works out what ran before it. The block's earlier stops are complete. */
static void complete_stop(Code *code, Stop *stop)
{
    const Block *block = stop->block;
    stop->number = (uint32_t)code->stops.count;
    stop->addresses = records_hold_addresses(code->options.events) ? stop->accesses : 0;
    if (block->operand_count && stop->instructions == block->instruction_count)
        stop->addresses = block->access_count + block->operand_count;
    list_append(&code->stops, stop);
    QuickStop *quick = &code->quick_stops[stop->number];
    *quick = (QuickStop){
        .address = (uint32_t)block->address,
        .arc = &no_arc,
        .region = block->region,
        .flags = (stop->sets_stack_pointer ? QUICK_SETS_STACK_POINTER : 0) |
                 (block->is_entry ? QUICK_IS_ENTRY : 0),
    };
    sum_instructions(stop, quick);
    sum_accesses(stop, quick);
    code->largest_sum = GREATER(code->largest_sum, GREATER(stop->accesses, stop->instructions));
    if (code->options.events->groups & GROUP_BRANCH)
        sum_branches(code, stop, quick);
    if (block->plan)
        code->model_stops[0][stop->number] = (ModelStop){
            .sums = quick->sums,
            .address = quick->address,
            .plan = stop->instructions == block->instruction_count
                        ? block->plan
                        : pipeline_plan_part(code->options.chip, block->plan, stop->instructions),
            .target = stop->target,
            .waits = {code->options.unused_waits},
        };
}

/* By the opcode: VEX folds constant conditions, and has exits of its own for repeats and retries.
 */
static BranchKind taken_branch(const Code *code, const Stop *stop, const uint8_t *bytes)
{
    const CodeInstruction *last = &stop->block->instructions[stop->instructions - 1];
    Instruction decoded;
    instruction_decode(code->options.cpu->isa, bytes + last->offset, last->length, &decoded);
    bool falls_through = decoded.branch == BRANCH_CONDITIONAL && stop->target == stop_end(stop);
    return falls_through ? BRANCH_NONE : decoded.branch;
}

static void add_stop(Code *code, Block *block, const BlockDraft *draft, unsigned index)
{
    const DraftExit *exit = &draft->exits[index];
    unsigned groups = code->options.events->groups;
    uint64_t last_address = block_instruction_address(block, exit->instructions - 1U);
    bool is_computed = !exit->target && exit->transfer >= TRANSFER_INDIRECT_JUMP;
    bool is_indirect = is_computed && exit->transfer != TRANSFER_RETURN;
    Stop *stop = &block->stops[index];
    *stop = (Stop){
        .block = block,
        .accesses = exit->accesses,
        .instructions = exit->instructions,
        .index = (uint8_t)index,
        .transfer = (uint8_t)exit->transfer,
        .has_target =
            (is_computed && (groups & GROUP_MODEL)) || (is_indirect && (groups & GROUP_BRANCH)),
        .sets_stack_pointer = exit->sets_stack_pointer,
        .is_conditional = exit->is_conditional,
        /* VEX turns some branches round: the last side exit is then the fall-through. */
        .is_inverted = exit->is_conditional && index + 2 == draft->exit_count &&
                       exit->target == block->address + block->length,
        .is_indirect = is_indirect,
        .is_system_call = exit->is_system_call,
        .repeats = block->per_repeat && exit->target == last_address &&
                   exit->instructions == block->instruction_count,
        .target = exit->target,
    };
    complete_stop(code, stop);
    if (code->options.marks_branches)
        stop->taken_branch = (uint8_t)taken_branch(code, stop, draft->bytes);
    if (exit->is_system_call && (groups & GROUP_SYSCALL))
        block->system_call_counters = take_counters(block, SYSTEM_CALL_EVENTS);
}

static uint64_t identity_of(const BlockDraft *draft)
{
    /* The same bytes give other accesses and exits only if VEX's settings changed. */
    uint64_t shape = (uint64_t)draft->access_count << 48 | (uint64_t)draft->exit_count << 40 |
                     (uint64_t)draft->operand_count << 32;
    return hash_bytes(draft->origin ^ shape, draft->bytes, draft_length(draft));
}

Block *code_find(const Code *code, const BlockDraft *draft)
{
    return map_get(&code->by_identity, draft->address, identity_of(draft));
}

Block *code_add(Code *code, const BlockDraft *draft)
{
    Block *block = allocate(code, draft->exit_count);
    if (!block)
        return NULL;
    *block = (Block){
        .address = draft->address,
        .instructions =
            arena_alloc(&code->memory, draft->instruction_count * sizeof(CodeInstruction)),
        .accesses = arena_alloc(&code->memory, draft->access_count * sizeof(Access)),
        .object = draft->object,
        .number = (uint32_t)code->blocks.count,
        .region = draft->region,
        .access_count = (uint16_t)draft->access_count,
        .length = (uint16_t)draft_length(draft),
        .instruction_count = (uint8_t)draft->instruction_count,
        .operand_count = (uint8_t)draft->operand_count,
        .stop_count = (uint8_t)draft->exit_count,
        .is_entry = draft->is_entry,
        .is_plt = draft->is_plt,
    };
    list_append(&code->blocks, block);
    map_put(&code->by_identity, draft->address, identity_of(draft), block);
    copy_instructions(&code->options, block, draft);
    for (unsigned i = 0; i < draft->access_count; i++)
        block->accesses[i] = draft->accesses[i];

    /* A block that ends in a fault has no stop there, but its twin will. */
    unsigned groups = code->options.events->groups;
    bool ends_in_fault = !draft->exit_count || draft->exits[draft->exit_count - 1].instructions <
                                                   draft->instruction_count;
    take_counters(block, block->stop_count + ends_in_fault);
    if (groups & GROUP_BRANCH)
        block->miss_counters = take_counters(block, block->stop_count);
    if (groups & GROUP_CACHE)
        add_cache_counters(&code->options, block);
    if (groups & GROUP_MODEL)
        plan_pipeline(&code->options, block, draft);
    for (unsigned i = 0; i < draft->exit_count; i++)
        add_stop(code, block, draft, i);
    return block;
}

/* A twin of the block, with tallies of its own, whose last stop comes after `completed`
 * instructions. */
static Stop *cut(Code *code, const Block *whole, uint8_t completed)
{
    uint8_t passed = 0;
    while (passed < whole->stop_count && whole->stops[passed].instructions <= completed)
        passed++;
    Block *block = allocate(code, passed + 1U);
    if (!block)
        return NULL;
    *block = *whole;
    block->number = (uint32_t)code->blocks.count;
    block->first_tally = NULL;
    block->stop_count = passed + 1;
    list_append(&code->blocks, block);
    for (uint8_t i = 0; i <= passed; i++) {
        Stop *stop = &block->stops[i];
        *stop = (Stop){
            .block = block,
            .instructions = i < passed ? whole->stops[i].instructions : completed,
            .index = i,
            .is_conditional = i < passed && whole->stops[i].is_conditional,
            .target = block_instruction_address(block, completed),
        };
        while (stop->accesses < block->access_count &&
               block->accesses[stop->accesses].instruction < stop->instructions)
            stop->accesses++;
        complete_stop(code, stop);
    }
    return &block->stops[passed];
}

const Stop *code_cut_stop(Code *code, uint64_t mark)
{
    const Block *whole = code_marked_block(code, mark);
    unsigned completed = mark_instruction(mark);
    if (!whole || !completed || completed >= whole->instruction_count)
        return NULL;
    Stop *stop = map_get(&code->cut_stops, mark, 0);
    if (!stop && (stop = cut(code, whole, (uint8_t)completed)))
        map_put(&code->cut_stops, mark, 0, stop);
    return stop;
}

void code_release(Code *code)
{
    mem_free(code->quick_memory);
    list_release(&code->blocks);
    list_release(&code->stops);
    list_release(&code->counting);
    map_release(&code->by_identity);
    map_release(&code->cut_stops);
    arena_release(&code->memory);
}
