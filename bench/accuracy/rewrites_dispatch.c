/* Rewrites of the tuning set: indirect calls and bytecode dispatch. */
#include "kernel.h"

#include <stdbool.h>
#include <stdlib.h>

static uint32_t mix(uint32_t value)
{
    return (value ^ value >> 7) * 9;
}

static uint64_t call_through_pointer(void)
{
    uint32_t (*volatile function)(uint32_t) = mix;
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += function(numbers[i]);
    return sum;
}

static uint64_t call_inlined(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += opaque(mix(numbers[i]));
    return sum;
}

static ALWAYS_INLINE uint64_t interpret(size_t period)
{
    uint64_t value = 1;
    for (size_t i = 0; i < COUNT; i++)
        switch (numbers[i % period] % 8) {
        case 0:
            value += 3;
            break;
        case 1:
            value ^= i;
            break;
        case 2:
            value *= 5;
            break;
        case 3:
            value -= i;
            break;
        case 4:
            value = ~value;
            break;
        case 5:
            value <<= 1;
            break;
        case 6:
            value |= 9;
            break;
        default:
            value += i;
        }
    return value;
}

static uint64_t dispatch_by_switch(void)
{
    return interpret(64);
}

static uint64_t dispatch_by_tests(void)
{
    uint64_t value = 1;
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t code = numbers[i % 64] % 8;
        if (opaque(code) < 4)
            if (opaque(code) < 2)
                value = code ? opaque(value ^ i) : value + 3;
            else
                value = code == 2 ? opaque(value * 5) : value - i;
        else if (opaque(code) < 6)
            value = code == 4 ? opaque(~value) : value << 1;
        else
            value = code == 6 ? opaque(value | 9) : value + i;
    }
    return value;
}

typedef enum { ADD, SUBTRACT, TRIPLE, FLIP, SWAP, SHIFT, OPERATIONS, HALT = OPERATIONS } Operation;

typedef struct {
    uint64_t top, other;
} Registers;

static void add(Registers *registers)
{
    registers->top += registers->other;
}

static void subtract(Registers *registers)
{
    registers->other -= registers->top;
}

static void triple(Registers *registers)
{
    registers->top = 3 * registers->top + 1;
}

static void flip(Registers *registers)
{
    registers->other = ~registers->other;
}

static void swap(Registers *registers)
{
    *registers = (Registers){registers->other, registers->top};
}

static void shift(Registers *registers)
{
    registers->top ^= registers->top >> 5;
}

enum { LONG_PROGRAM = COUNT, LOOP_BODY = 40, LOOP_ROUNDS = 8000 };

/* One operation in `rarity` is drawn at random, and the others are additions. */
static const uint8_t *random_program(uint8_t *code, size_t length, uint32_t rarity)
{
    if (code[length] != HALT) {
        for (size_t i = 0; i < length; i++)
            code[i] = (numbers[i] >> 16) % rarity ? ADD : numbers[i] % OPERATIONS;
        code[length] = HALT;
    }
    return code;
}

static OUT_OF_LINE Registers run_switched(const uint8_t *code, Registers registers)
{
    for (;;)
        switch (*code++) {
        case ADD:
            add(&registers);
            break;
        case SUBTRACT:
            subtract(&registers);
            break;
        case TRIPLE:
            triple(&registers);
            break;
        case FLIP:
            flip(&registers);
            break;
        case SWAP:
            swap(&registers);
            break;
        case SHIFT:
            shift(&registers);
            break;
        case HALT:
            return registers;
        default:
            abort();
        }
}

static OUT_OF_LINE Registers run_threaded(const uint8_t *code, Registers registers)
{
    static const void *const labels[] = {&&adding,   &&subtracting, &&tripling, &&flipping,
                                         &&swapping, &&shifting,    &&halting};
    goto *labels[*code++];
adding:
    add(&registers);
    goto *labels[*code++];
subtracting:
    subtract(&registers);
    goto *labels[*code++];
tripling:
    triple(&registers);
    goto *labels[*code++];
flipping:
    flip(&registers);
    goto *labels[*code++];
swapping:
    swap(&registers);
    goto *labels[*code++];
shifting:
    shift(&registers);
    goto *labels[*code++];
halting:
    return registers;
}

static uint64_t repeat_loop(Registers run(const uint8_t *, Registers))
{
    static uint8_t body[LOOP_BODY + 1];
    const uint8_t *code = random_program(body, LOOP_BODY, 1);
    Registers registers = {1, 2};
    for (size_t round = 0; round < LOOP_ROUNDS; round++)
        registers = run(code, registers);
    return registers.top;
}

static uint64_t loop_by_switch(void)
{
    return repeat_loop(run_switched);
}

static uint64_t loop_by_goto(void)
{
    return repeat_loop(run_threaded);
}

static ALWAYS_INLINE uint64_t run_handlers(bool add_inline)
{
    static void (*const handlers[])(Registers *) = {add, subtract, triple, flip, swap, shift};
    static uint8_t program[LONG_PROGRAM + 1];
    Registers registers = {1, 2};
    for (const uint8_t *code = random_program(program, LONG_PROGRAM, 6); *code != HALT; code++)
        if (add_inline && *code == ADD)
            add(&registers);
        else
            handlers[*code](&registers);
    return registers.top;
}

static uint64_t all_by_table(void)
{
    return run_handlers(false);
}

static uint64_t commonest_inline(void)
{
    return run_handlers(true);
}

typedef struct Shape {
    uint32_t (*area)(const struct Shape *);
    uint32_t width, height;
} Shape;

static uint32_t rectangle_area(const Shape *shape)
{
    return shape->width * shape->height;
}

static uint32_t triangle_area(const Shape *shape)
{
    return shape->width * shape->height / 2;
}

static uint32_t ellipse_area(const Shape *shape)
{
    return shape->width * shape->height * 201 / 256;
}

enum { SHAPES = COUNT / 2, SHAPE_KINDS = 3 };

static Shape shape_at(size_t i)
{
    static uint32_t (*const areas[])(const Shape *) = {rectangle_area, triangle_area, ellipse_area};
    return (Shape){areas[numbers[i] % SHAPE_KINDS], numbers[i] >> 24, (uint32_t)text[i]};
}

static uint64_t total_area(const Shape *shapes)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < SHAPES; i++)
        sum += shapes[i].area(&shapes[i]);
    return sum;
}

static uint64_t shapes_mixed(void)
{
    static Shape shapes[SHAPES];
    if (!shapes[0].area)
        for (size_t i = 0; i < SHAPES; i++)
            shapes[i] = shape_at(i);
    return total_area(shapes);
}

static uint64_t shapes_grouped(void)
{
    static Shape shapes[SHAPES];
    if (!shapes[0].area)
        for (size_t kind = 0, count = 0; kind < SHAPE_KINDS; kind++)
            for (size_t i = 0; i < SHAPES; i++)
                if (numbers[i] % SHAPE_KINDS == kind)
                    shapes[count++] = shape_at(i);
    return total_area(shapes);
}

const Rewrite dispatch_rewrites[] = {
    {"inline-callback", call_through_pointer, call_inlined},
    {"tests-for-switch", dispatch_by_switch, dispatch_by_tests},
    {"computed-goto", loop_by_switch, loop_by_goto},
    {"fast-path-before-table", all_by_table, commonest_inline},
    {"grouped-shapes", shapes_mixed, shapes_grouped},
    {0},
};
