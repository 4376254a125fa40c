/* Loops on znver3, with cycles worked out from lib/cpu/cores/znver3.c. */
#include "pipeline/pipeline.h"

#include "hex.h"

enum {
    CODE = 0x400000,
    DATA = 0x10000000,
    LINE = 64,
    PAGE = 4096,
    OPERAND = 3,
    COUNTERS = MAX_BLOCK_INSTRUCTIONS * COUNTERS_PER_INSTRUCTION
};

typedef struct {
    Chip *chip;
    Core *core;
    BlockPlan *plan;
    unsigned count;
    uint64_t end, operand, runs, mispredictions;
    uint64_t counters[COUNTERS], by_cause[CAUSE_COUNT];
} Rig;

/* Each instruction that touches memory takes the next address, of three at most. */
static Rig rig_new(const char *hex)
{
    const Cpu *cpu = cpu_named("znver3");
    g_autoptr(GBytes) code = bytes_of_hex(hex);
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(code, &size);
    BlockInstruction instructions[MAX_BLOCK_INSTRUCTIONS];
    Rig rig = {.chip = chip_new(cpu), .end = CODE + size};
    for (uint32_t offset = 0, access = 0; offset < size;) {
        Instruction decoded;
        g_assert_true(instruction_decode(cpu->isa, bytes + offset, size - offset, &decoded));
        uint32_t accesses = decoded.load_size || decoded.store_size;
        instructions[rig.count++] = (BlockInstruction){CODE + offset,
                                                       bytes + offset,
                                                       decoded.length,
                                                       access,
                                                       accesses,
                                                       OPERAND,
                                                       decoded.traits & TRAIT_DIVIDE ? 64 : 0};
        access += accesses;
        offset += decoded.length;
    }
    rig.core = core_new(rig.chip);
    rig.plan = pipeline_plan(rig.chip, instructions, rig.count);
    return rig;
}

static void run_with(Rig *rig, const uint64_t *addresses, uint64_t next)
{
    rig->mispredictions += pipeline_run(rig->core, rig->plan, addresses, next,
                                        rig->counters + waits_start(rig->count), rig->by_cause);
    rig->runs++;
}

static void run(Rig *rig, uint64_t address, uint64_t next)
{
    run_with(rig, (uint64_t[]){address, address, address, rig->operand}, next);
}

static uint64_t charged(const Rig *rig, unsigned index, Cause cause)
{
    FixedCost fixed = pipeline_fixed_cost(rig->plan, index);
    if (cause == CAUSE_USEFUL_WORK)
        return rig->runs * fixed.useful;
    const uint64_t *waits = rig->counters + waits_start(rig->count);
    return waits[wait_offset(rig->count, cause, index)] +
           (cause == CAUSE_DEPENDENCES ? rig->runs * fixed.contention : 0);
}

/* Hundredths for each run since the last call. Checks that the instructions sum to the causes. */
static uint64_t take_mean(Rig *rig)
{
    uint64_t total = 0, runs = rig->runs;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        uint64_t sum = 0;
        for (unsigned index = 0; index < rig->count; index++)
            sum += charged(rig, index, cause);
        g_assert_cmpuint(sum, ==, rig->by_cause[cause]);
        total += sum;
    }
    memset(rig->counters, 0, sizeof rig->counters);
    memset(rig->by_cause, 0, sizeof rig->by_cause);
    rig->runs = rig->mispredictions = 0;
    return runs ? (total + runs / 2) / runs : 0;
}

static void rig_release(Rig *rig)
{
    take_mean(rig);
    core_free(rig->core);
    chip_free(rig->chip);
}

static void loop(Rig *rig, int count)
{
    while (count--)
        run(rig, DATA, CODE);
}

static void test_chain_is_charged_to_its_instruction(void)
{
    Rig rig = rig_new("01ca480fafc0ffc975f6"); /* add edx, ecx; imul rax, rax; dec ecx; jne */
    loop(&rig, 1000);
    take_mean(&rig);
    loop(&rig, 1000);
    g_assert_cmpuint(rig.by_cause[CAUSE_USEFUL_WORK], ==, 1000 * 50); /* three slots of six */
    /* The other two have a fixed tenth of a cycle each, for their share of the issue width. */
    g_assert_cmpuint(charged(&rig, 1, CAUSE_DEPENDENCES), ==, 1000 * 230);
    g_assert_cmpuint(take_mean(&rig), ==, 300);
    rig_release(&rig);
}

static void test_one_taken_branch_a_cycle(void)
{
    Rig rig = rig_new("90ebfd"); /* nop; jmp */
    loop(&rig, 1000);
    take_mean(&rig);
    loop(&rig, 1000);
    g_assert_cmpuint(charged(&rig, 1, CAUSE_FRONT_END), ==, 1000 * (100 - 33));
    g_assert_cmpuint(take_mean(&rig), ==, 100);
    rig_release(&rig);
}

/* Visits `count` lines, `spacing` apart, in an order that no prefetcher follows. */
static uint64_t scatter(Rig *rig, uint64_t count, uint64_t spacing)
{
    for (int pass = 0; pass < 3; pass++) {
        take_mean(rig);
        for (uint64_t step = 0, at = 0; step < count; step++, at = (at * 21 + 13) % count)
            run(rig, DATA + at * spacing, CODE);
    }
    return take_mean(rig);
}

static void test_latency_of_each_level(void)
{
    Rig rig = rig_new("488b00ebfb"); /* mov rax, [rax]; jmp */
    g_assert_cmpuint(scatter(&rig, 256, LINE), ==, 400);
    /* The first level holds the lines, but only the second TLB holds the pages. */
    g_assert_cmpuint(scatter(&rig, 128, PAGE + LINE), ==, 400 + 700);
    /* A few neighbours are prefetched by chance, and a few pages collide in the second level. */
    g_assert_cmpfloat_with_epsilon((double)scatter(&rig, 2048, LINE), 1200, 60);
    g_assert_cmpfloat_with_epsilon((double)scatter(&rig, 32768, LINE), 5000 + 700 * 7 / 8., 100);
    rig_release(&rig);
}

static void test_independent_misses_overlap(void)
{
    Rig rig = rig_new("488b07ebfb"); /* mov rax, [rdi]; jmp */
    g_assert_cmpfloat_with_epsilon((double)scatter(&rig, 32768, LINE), 430, 10);
    rig_release(&rig);
}

static void test_stream_is_prefetched(void)
{
    Rig rig = rig_new("488b00ebfb");
    for (int pass = 0; pass < 2; pass++) {
        take_mean(&rig);
        for (uint64_t line = 0; line < 32768; line++)
            run(&rig, DATA + line * LINE, CODE);
    }
    /* A hit, and a look in the second TLB once a page. */
    g_assert_cmpfloat_with_epsilon((double)take_mean(&rig), 400 + 11, 3);
    rig_release(&rig);
}

static void test_cores_share_only_the_last_level(void)
{
    Rig rig = rig_new("488b00ebfb");
    loop(&rig, 100);
    core_free(rig.core);
    rig.core = core_new(rig.chip);
    run(&rig, DATA + 8 * LINE, CODE); /* pays for the code and the page walk */
    take_mean(&rig);
    run(&rig, DATA, CODE);
    g_assert_cmpuint(take_mean(&rig), ==, 5000);
    chip_empty(rig.chip);
    run(&rig, DATA + 32 * LINE, CODE);
    g_assert_cmpuint(charged(&rig, 0, CAUSE_MEMORY), ==, 50000 - 40); /* less two of five slots */
    rig_release(&rig);
}

/* The share of branches that go wrong, once a random pattern with this period has been learnt. */
static double misprediction_rate(Rig *rig, int period, const uint64_t targets[2])
{
    enum { RUNS = 8000 };
    g_autoptr(GRand) random = g_rand_new();
    for (int step = 0; step < 2 * RUNS; step++) {
        if (step % period == 0)
            g_rand_set_seed(random, 1);
        if (step == RUNS)
            take_mean(rig);
        run(rig, DATA, targets[g_rand_boolean(random)]);
    }
    return (double)rig->mispredictions / RUNS;
}

static void test_conditional_prediction(void)
{
    Rig rig = rig_new("85c075fc"); /* test eax, eax; jne */
    const uint64_t ways[] = {CODE, rig.end};
    g_assert_cmpfloat(misprediction_rate(&rig, 50, ways), ==, 0);
    g_assert_cmpfloat_with_epsilon(misprediction_rate(&rig, G_MAXINT, ways), 0.5, 0.03);
    /* One cycle to execute, and sixteen to refill. */
    g_assert_cmpuint(charged(&rig, 1, CAUSE_MISPREDICTION), ==, rig.mispredictions * 1700);
    g_assert_cmpuint(core_counters(rig.core).micro_ops, ==, 4 * 8000);
    rig_release(&rig);
}

static void test_indirect_prediction(void)
{
    Rig rig = rig_new("ffe0"); /* jmp rax */
    const uint64_t targets[] = {0x500000, 0x600040};
    g_assert_cmpfloat(misprediction_rate(&rig, 1, targets), ==, 0);
    g_assert_cmpfloat_with_epsilon(misprediction_rate(&rig, G_MAXINT, targets), 0.5, 0.03);
    rig_release(&rig);
}

static void test_return_stack(void)
{
    Rig rig = rig_new("e8fbffffff"); /* call */
    const uint8_t ret = 0xc3;
    BlockPlan *plan =
        pipeline_plan(rig.chip, &(BlockInstruction){rig.end, &ret, 1, .access_count = 1}, 1);
    loop(&rig, 40);
    for (int depth = 0; depth < 33; depth++) {
        uint64_t counters[COUNTERS_PER_INSTRUCTION] = {0}, by_cause[CAUSE_COUNT] = {0},
                 stack = DATA;
        g_assert_cmpint(
            pipeline_run(rig.core, plan, &stack, rig.end, counters + waits_start(1), by_cause), ==,
            depth == 32);
    }
    rig_release(&rig);
}

static void test_repeated_string(void)
{
    Rig rig = rig_new("f3aa"); /* rep stosb */
    for (int pass = 0; pass < 30; pass++) {
        take_mean(&rig);
        for (uint64_t byte = 0; byte <= 1000; byte++)
            run(&rig, DATA + byte, byte < 1000 ? CODE : rig.end);
    }
    /* The table's row: 46 cycles to start, and 0.04 for each byte. */
    g_assert_cmpuint(charged(&rig, 0, CAUSE_DEPENDENCES), ==, 4600 + 1000 * 4);
    rig_release(&rig);
}

static void test_part_of_a_block(void)
{
    Rig rig = rig_new("909090488b00");
    loop(&rig, 10);
    BlockPlan *part = pipeline_plan_part(rig.chip, rig.plan, 3);
    uint64_t by_cause[CAUSE_COUNT] = {0}, counters[COUNTERS] = {0};
    pipeline_run(rig.core, part, NULL, CODE + 3, counters + waits_start(rig.count), by_cause);
    g_assert_cmpuint(by_cause[CAUSE_USEFUL_WORK], ==, 50);
    g_assert_cmpuint(by_cause[CAUSE_MEMORY], ==, 0);
    rig_release(&rig);
}

/* Hundredths for each round of a loop, once it has settled. */
static uint64_t steady(const char *hex, uint64_t operand)
{
    Rig rig = rig_new(hex);
    rig.operand = operand;
    loop(&rig, 2000);
    take_mean(&rig);
    loop(&rig, 2000);
    uint64_t mean = take_mean(&rig);
    rig_release(&rig);
    return mean;
}

static void test_division_takes_a_cycle_for_nine_bits(void)
{
    const char *divide = "31d248f7f1ebf9"; /* xor edx, edx; div rcx; jmp */
    g_assert_cmpuint(steady(divide, 0), ==, 1000);
    g_assert_cmpuint(steady(divide, 511), ==, 1000);
    g_assert_cmpuint(steady(divide, 512), ==, 1100);
    g_assert_cmpuint(steady(divide, INT64_MAX), ==, 1600);
}

/* Chains of n multiplications overlap by the 22 that the multiplier's queue holds. The window alone
 * would let them run at one a cycle. */
static void test_scheduler_bounds_overlap(void)
{
    enum { CHAIN = 48 };
    g_autoptr(GString) hex = g_string_new("31c0"); /* xor eax, eax */
    for (int index = 0; index < CHAIN; index++)
        g_string_append(hex, "0fafc0"); /* imul eax, eax */
    g_assert_cmpfloat_with_epsilon((double)steady(hex->str, 0), (CHAIN - 22) * 300, 1200);
}

static void test_mixed_code_issues_five_a_cycle(void)
{
    /* Three loads, three additions and a jump, which loses one more. Dispatch takes 117. */
    g_assert_cmpuint(steady("8b078b1f8b0f01d001d301d1ebf2", 0), ==, 8 * 100 / 5);
}

static void test_constants_fill_an_op_cache_entry(void)
{
    /* Eight micro-ops, with three of test al, 1 and then four. */
    g_assert_cmpuint(steady("a801a801a80190909090ebf4", 0), ==, 133);
    g_assert_cmpuint(steady("a801a801a801a801909090ebf3", 0), ==, 200);
}

static void test_misses_in_one_set_queue_up(void)
{
    Rig rig = rig_new("488b07ebfb"); /* mov rax, [rdi]; jmp */
    for (int pass = 0; pass < 10; pass++)
        scatter(&rig, 32, PAGE);
    g_assert_cmpuint(scatter(&rig, 32, PAGE), ==, 800);
    rig_release(&rig);
}

/* mov eax, [rdi]; lea ecx, [rax+1]; four of imul eax, eax; mov [rsi+rax], edx; mov [rdi], ecx */
static uint64_t with_late_store(unsigned cells)
{
    Rig rig = rig_new("8b078d48010fafc00fafc00fafc00fafc0891406890febe8");
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 4000; round++) {
        if (round == 2000)
            take_mean(&rig);
        uint64_t read = DATA + 4 * (uint64_t)g_rand_int_range(random, 0, (int)cells);
        uint64_t written = DATA + 4 * (uint64_t)g_rand_int_range(random, 0, (int)cells);
        run_with(&rig, (uint64_t[]){read, DATA + LINE, written}, CODE);
    }
    uint64_t mean = take_mean(&rig);
    rig_release(&rig);
    return mean;
}

static void test_irregular_aliasing_waits_for_store_addresses(void)
{
    g_assert_cmpuint(with_late_store(1), ==, 400); /* the multiplier's rate */
    g_assert_cmpfloat_with_epsilon((double)with_late_store(2), 400 + 1200 + 400, 200);
}

static void test_cores_keep_their_own_predictions(void)
{
    Rig rig = rig_new("85c075fc"); /* test eax, eax; jne */
    Core *cores[] = {rig.core, core_new(rig.chip)};
    const uint64_t ways[] = {CODE, rig.end};
    for (int turn = 0; turn < 100; turn++) {
        rig.core = cores[turn % 2];
        run(&rig, DATA, ways[turn % 2]);
    }
    g_assert_cmpuint(rig.mispredictions, ==, 1); /* the first that is taken */
    core_free(cores[0]);
    rig_release(&rig);
}

static void test_loop_exits_are_learnt_up_to_the_history(void)
{
    for (int trips = 20; trips <= 140; trips += 12) {
        Rig rig = rig_new("ffc975fc"); /* dec ecx; jne */
        for (int round = 0; round < 60 * trips; round++) {
            if (round == 50 * trips)
                take_mean(&rig);
            run(&rig, DATA, (round + 1) % trips ? CODE : rig.end);
        }
        g_assert_cmpuint(rig.mispredictions, ==, trips < 100 ? 0 : 10);
        rig_release(&rig);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pipeline/chain", test_chain_is_charged_to_its_instruction);
    g_test_add_func("/pipeline/taken-branch", test_one_taken_branch_a_cycle);
    g_test_add_func("/pipeline/levels", test_latency_of_each_level);
    g_test_add_func("/pipeline/overlap", test_independent_misses_overlap);
    g_test_add_func("/pipeline/stream", test_stream_is_prefetched);
    g_test_add_func("/pipeline/cores", test_cores_share_only_the_last_level);
    g_test_add_func("/pipeline/conditional", test_conditional_prediction);
    g_test_add_func("/pipeline/indirect", test_indirect_prediction);
    g_test_add_func("/pipeline/return-stack", test_return_stack);
    g_test_add_func("/pipeline/repeated-string", test_repeated_string);
    g_test_add_func("/pipeline/part", test_part_of_a_block);
    g_test_add_func("/pipeline/division", test_division_takes_a_cycle_for_nine_bits);
    g_test_add_func("/pipeline/scheduler", test_scheduler_bounds_overlap);
    g_test_add_func("/pipeline/issue", test_mixed_code_issues_five_a_cycle);
    g_test_add_func("/pipeline/constants", test_constants_fill_an_op_cache_entry);
    g_test_add_func("/pipeline/one-set", test_misses_in_one_set_queue_up);
    g_test_add_func("/pipeline/aliasing", test_irregular_aliasing_waits_for_store_addresses);
    g_test_add_func("/pipeline/own-predictions", test_cores_keep_their_own_predictions);
    g_test_add_func("/pipeline/loop-exits", test_loop_exits_are_learnt_up_to_the_history);
    return g_test_run();
}
