#include "pipeline/steady_state.h"

#include "base/alloc.h"
#include "pipeline/core.h"

#include <string.h>

enum {
    /* Instructions in each of the two halves: enough to fill the largest window, then to measure.
     */
    HALF_LENGTH = 1200,
    MIN_ITERATIONS = 4,
    CODE_START = 0x400000,
    MEMORY_CELLS = 256,
};

/* Values are not computed. Each is a hash of how it came about, so equal hashes are equal values.
 */
typedef struct {
    uint64_t registers[REGISTER_COUNT];
    struct {
        uint64_t address, value;
    } memory[MEMORY_CELLS];
} Symbols;

typedef struct {
    Chip *chip;
    Core *core;
    const uint8_t *bytes;
    size_t size;
    uint64_t address; /* of the next instruction */
    uint64_t instructions;
    Symbols symbols;
    uint64_t by_cause[CAUSE_COUNT];
    uint64_t counters[MAX_BLOCK_INSTRUCTIONS * COUNTERS_PER_INSTRUCTION];
} Unroller;

static uint64_t operand_address(const Symbols *symbols, const Instruction *instruction,
                                uint64_t end)
{
    uint64_t address = symbols->registers[instruction->base] +
                       (hash_of(symbols->registers[instruction->index]) << PAGE_SHIFT);
    if (instruction->traits & TRAIT_PC_RELATIVE)
        address = end;
    return address + (uint64_t)(int64_t)instruction->displacement;
}

/* Follows the instruction, which is at `offset` in the block. Writes its addresses and returns how
 * many there are. */
static unsigned evaluate(Symbols *symbols, const Instruction *instruction, size_t offset,
                         uint64_t end, uint64_t *addresses)
{
    uint64_t *registers = symbols->registers, *stack = &registers[REGISTER_X86_RSP];
    uint64_t from = operand_address(symbols, instruction, end), to = from;
    if (instruction->traits & TRAIT_STACK) {
        *(instruction->stack_change < 0 ? &to : &from) =
            *stack + (uint64_t)LESSER(instruction->stack_change, 0);
        *stack += (uint64_t)(int64_t)instruction->stack_change;
    }

    unsigned count = 0;
    uint64_t value = 0;
    for (unsigned index = 0; index < instruction->reads.count; index++)
        value = hash_of(value) + registers[instruction->reads.at[index]];
    if (instruction->load_size) {
        addresses[count++] = from;
        size_t cell = (hash_of(from) >> 32) % MEMORY_CELLS;
        value += symbols->memory[cell].address == from ? symbols->memory[cell].value
                                                       : hash_of(from) << PAGE_SHIFT;
    }
    if (!(instruction->traits & (TRAIT_MOVE | TRAIT_TRANSFER)))
        value = hash_of(hash_of(value) + offset + 1) << PAGE_SHIFT;
    if (instruction->store_size) {
        if (!count || to != from)
            addresses[count++] = to;
        size_t cell = (hash_of(to) >> 32) % MEMORY_CELLS;
        symbols->memory[cell].address = to;
        symbols->memory[cell].value = value;
    }
    for (unsigned index = 0; index < instruction->writes.count; index++)
        registers[instruction->writes.at[index]] = value + ((uint64_t)index << 40);
    if (instruction->traits & TRAIT_WRITES_BACK)
        registers[instruction->base] = hash_of(registers[instruction->base]) << PAGE_SHIFT;
    return count;
}

/* Runs as much of the block from `offset` on as one plan holds. Returns the offset after it. */
static size_t run_piece(Unroller *unroller, size_t offset)
{
    BlockInstruction instructions[MAX_BLOCK_INSTRUCTIONS];
    uint64_t addresses[2 * MAX_BLOCK_INSTRUCTIONS];
    unsigned count = 0, accesses = 0;
    Instruction instruction;
    do {
        const uint8_t *bytes = unroller->bytes + offset;
        instruction_decode(unroller->chip->cpu->isa, bytes, unroller->size - offset, &instruction);
        uint32_t length =
            (uint32_t)LESSER(GREATER(instruction.length, 1U), unroller->size - offset);
        unsigned added = evaluate(&unroller->symbols, &instruction, offset,
                                  unroller->address + length, &addresses[accesses]);
        instructions[count++] =
            (BlockInstruction){unroller->address, bytes, length, accesses, .access_count = added};
        accesses += added;
        unroller->address += length;
        offset += length;
    } while (offset < unroller->size && count < MAX_BLOCK_INSTRUCTIONS &&
             !(instruction.traits & TRAIT_REPEATED));

    BlockPlan *plan = pipeline_plan(unroller->chip, instructions, count);
    if (plan->ending != ENDING_REPEATED_STRING)
        plan->ending = BRANCH_NONE;
    pipeline_run(unroller->core, plan, addresses, plan->end,
                 unroller->counters + waits_start(count), unroller->by_cause);
    unroller->instructions += count;
    return offset;
}

/* Returns the number of iterations. `by_cause` holds their cost. */
static unsigned run_half(Unroller *unroller)
{
    memset(unroller->by_cause, 0, sizeof unroller->by_cause);
    unroller->instructions = 0;
    unsigned iterations = 0;
    for (; iterations < MIN_ITERATIONS || unroller->instructions < HALF_LENGTH; iterations++)
        for (size_t offset = 0; offset < unroller->size;)
            offset = run_piece(unroller, offset);
    return iterations;
}

static void append(SteadyState *state, const char *text)
{
    size_t used = strlen(state->bottleneck), length = strlen(text);
    if (used + length < BOTTLENECK_SIZE)
        memcpy(state->bottleneck + used, text, length + 1);
}

/* The ports whose clock keeps pace with retirement, or 0. Such a clock has run far ahead of
 * dispatch, which no other does. */
static uint32_t saturated_ports(const Unroller *unroller)
{
    const Core *core = unroller->core;
    const PortSets *sets = &unroller->chip->port_sets;
    Time latest = core->dispatched + (core->retired - core->dispatched) * 3 / 4;
    uint32_t ports = 0;
    for (uint32_t index = 0; index < sets->count; index++)
        if (core->ready[REGISTER_FIRST_PORT_SET + index] > latest) {
            latest = core->ready[REGISTER_FIRST_PORT_SET + index];
            ports = sets->ports[index];
        }
    return ports;
}

static void name_bottleneck(SteadyState *state, const Unroller *unroller, uint64_t total)
{
    static const char *const names[CAUSE_COUNT] = {
        [CAUSE_USEFUL_WORK] = "dispatch width",
        [CAUSE_DEPENDENCES] = "dependences",
        [CAUSE_FRONT_END] = "front end",
        [CAUSE_MEMORY] = "stores",
    };
    Cause chosen = CAUSE_USEFUL_WORK;
    uint64_t longest = total / 100; /* shorter waits are rounding */
    for (Cause cause = CAUSE_DEPENDENCES; cause < CAUSE_COUNT; cause++)
        if (unroller->by_cause[cause] > longest) {
            longest = unroller->by_cause[cause];
            chosen = cause;
        }
    uint32_t ports = chosen == CAUSE_DEPENDENCES ? saturated_ports(unroller) : 0;
    if (!ports || ports == COMMIT_PORT) {
        append(state, names[ports ? CAUSE_MEMORY : chosen]);
        return;
    }
    append(state, "ports");
    for (unsigned port = 0; port < MAX_PORTS; port++)
        if (ports >> port & 1) {
            append(state, " ");
            append(state, cost_port_name(unroller->chip->cpu, port));
        }
}

SteadyState steady_state(const Cpu *cpu, const uint8_t *bytes, size_t size)
{
    Unroller *unroller = mem_alloc(sizeof *unroller);
    unroller->chip = chip_new(cpu);
    unroller->core = core_new(unroller->chip);
    unroller->core->memory.always_hits = true;
    unroller->bytes = bytes;
    unroller->size = size;
    unroller->address = CODE_START;
    for (unsigned name = REGISTER_GENERAL; name < REGISTER_COUNT; name++)
        unroller->symbols.registers[name] = hash_of(name) << PAGE_SHIFT;

    run_half(unroller);
    unsigned iterations = run_half(unroller);
    uint64_t total = 0;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        total += unroller->by_cause[cause];
    SteadyState state = {.cycles =
                             (uint32_t)LESSER((total + iterations / 2) / iterations, UINT32_MAX)};
    name_bottleneck(&state, unroller, total);

    core_free(unroller->core);
    chip_free(unroller->chip);
    mem_free(unroller);
    return state;
}
