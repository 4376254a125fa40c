#include "pipeline/rename.h"

#include "base/compiler.h"

bool lists_register(const RegisterList *list, Register wanted)
{
    for (unsigned index = 0; index < list->count; index++)
        if (list->at[index] == wanted)
            return true;
    return false;
}

void list_register(RegisterList *list, Register name)
{
    if (name != REGISTER_NONE && list->count < MAX_LISTED_REGISTERS && !lists_register(list, name))
        list->at[list->count++] = name;
}

static RegisterList with_flags_joined(const RegisterList *list)
{
    RegisterList joined = {0};
    for (unsigned index = 0; index < list->count; index++)
        list_register(&joined,
                      list->at[index] == REGISTER_CARRY ? REGISTER_FLAGS : list->at[index]);
    return joined;
}

static bool is_eliminated(const BackEndDescription *back_end, const Instruction *instruction)
{
    if (instruction->traits & TRAIT_MOVE)
        return is_vector_register(instruction->writes.at[0]) ? back_end->eliminates_vector_moves
                                                             : back_end->eliminates_integer_moves;
    return instruction->traits & (TRAIT_ZERO_IDIOM | TRAIT_NOP);
}

static bool fuses(const BackEndDescription *back_end, const Renamed *first, const Renamed *second)
{
    const Instruction *test = &first->instruction;
    bool is_too_long =
        test->load_size && test->traits & TRAIT_IMMEDIATE && test->traits & TRAIT_PC_RELATIVE;
    return second->instruction.branch == BRANCH_CONDITIONAL && test->traits & back_end->fuses &&
           !test->store_size && !is_too_long && lists_register(&second->inputs, REGISTER_FLAGS);
}

static void rename_one(const Cpu *cpu, const BlockInstruction *source, Renamed *renamed)
{
    Instruction *instruction = &renamed->instruction;
    instruction_decode(cpu->isa, source->bytes, source->length, instruction);
    renamed->source = source;
    renamed->cost = cost_of(cpu, instruction, NULL);
    renamed->inputs = with_flags_joined(&instruction->reads);
    renamed->outputs = with_flags_joined(&instruction->writes);
    if (instruction->traits & TRAIT_FALSE_DEPENDENCE && cpu->back_end.has_false_dependences)
        list_register(&renamed->inputs, instruction->writes.at[0]);
    renamed->slots = GREATER(renamed->cost->uops, 1);
    if (lists_register(&renamed->outputs, REGISTER_X86_RSP))
        renamed->slots =
            (uint8_t)LESSER(renamed->slots + cpu->back_end.stack_adjustment, UINT8_MAX);
    renamed->is_eliminated = is_eliminated(&cpu->back_end, instruction);
    renamed->latency = renamed->is_eliminated ? 0 : renamed->cost->operation_latency;
    if (instruction->traits & TRAIT_MOVE && !renamed->is_eliminated)
        renamed->latency = GREATER(renamed->latency, CYCLE);
    renamed->is_fused = false;
}

static void add_stack_syncs(Renamed *renamed, const Renamed *end)
{
    for (bool has_moved = false; renamed < end; renamed++)
        if (renamed->instruction.traits & TRAIT_STACK) {
            has_moved = true;
        } else if (has_moved && (renamed->instruction.base == REGISTER_X86_RSP ||
                                 lists_register(&renamed->inputs, REGISTER_X86_RSP))) {
            has_moved = false;
            renamed->slots += renamed->slots < UINT8_MAX;
        }
}

/* Whether the register keeps its value from after `from` up to `to`. */
static bool survives(Register name, const Renamed *from, const Renamed *to)
{
    while (++from < to)
        if (lists_register(&from->outputs, name) ||
            (from->instruction.traits & TRAIT_WRITES_BACK && from->instruction.base == name))
            return false;
    return true;
}

/* A branch's time matters only when it goes wrong. It therefore looks through the flags to the
 * registers behind them where it can, and most comparisons then need no step. */
static void find_operands(const Cpu *cpu, const Renamed *first, const Renamed *last,
                          PlannedBranch *branch)
{
    branch->latency = last->slots ? CYCLE : 0;
    branch->operands = (BranchOperands){last->inputs.at[0], last->inputs.at[1]};
    if (loads_its_target(last))
        branch->operands = (BranchOperands){.first = REGISTER_TEMPORARY};
    else if (last->instruction.load_size)
        branch->latency += cpu->load_store.latency;
    if (!lists_register(&last->inputs, REGISTER_FLAGS))
        return;

    const Renamed *setter = last;
    while (setter > first && !lists_register(&setter[-1].outputs, REGISTER_FLAGS))
        setter--;
    if (setter-- == first) {
        branch->shares_operands = true;
    } else if (setter->outputs.count > 1) {
        if (survives(setter->outputs.at[0], setter, last))
            branch->operands = (BranchOperands){.first = setter->outputs.at[0]};
    } else if (!setter->source->access_count && setter->inputs.count <= 2 &&
               !lists_register(&setter->inputs, REGISTER_FLAGS) &&
               survives(setter->inputs.at[0], setter, last) &&
               survives(setter->inputs.at[1], setter, last)) {
        branch->operands = (BranchOperands){setter->inputs.at[0], setter->inputs.at[1]};
        branch->latency += setter->latency;
    }
}

/* Flags outlive a block only if it takes them in too, as a loop of adc does. */
static bool takes_flags_in(const Renamed *renamed, const Renamed *end)
{
    for (; renamed < end && !renamed->instruction.branch; renamed++) {
        if (lists_register(&renamed->inputs, REGISTER_FLAGS))
            return true;
        if (lists_register(&renamed->outputs, REGISTER_FLAGS))
            return false;
    }
    return false;
}

static void drop_unread_flags(Renamed *first, Renamed *end, const PlannedBranch *branch)
{
    bool are_read = takes_flags_in(first, end) || branch->operands.first == REGISTER_FLAGS ||
                    branch->operands.second == REGISTER_FLAGS;
    for (Renamed *renamed = end; renamed-- > first;) {
        RegisterList kept = {0};
        for (unsigned index = 0; index < renamed->outputs.count; index++)
            if (are_read || renamed->outputs.at[index] != REGISTER_FLAGS)
                list_register(&kept, renamed->outputs.at[index]);
        are_read &= !lists_register(&renamed->outputs, REGISTER_FLAGS);
        are_read |=
            lists_register(&renamed->inputs, REGISTER_FLAGS) && !renamed->instruction.branch;
        renamed->outputs = kept;
    }
}

void rename_block(const Cpu *cpu, const BlockInstruction *instructions, unsigned count,
                  Renamed *renamed, PlannedBranch *branch)
{
    for (unsigned index = 0; index < count; index++) {
        rename_one(cpu, &instructions[index], &renamed[index]);
        renamed[index].index = (uint8_t)index;
        if (index && fuses(&cpu->back_end, &renamed[index - 1], &renamed[index])) {
            renamed[index - 1].is_fused = true;
            renamed[index].slots = 0;
        }
    }
    if (cpu->back_end.syncs_stack)
        add_stack_syncs(renamed, renamed + count);
    if (renamed[count - 1].instruction.branch)
        find_operands(cpu, renamed, &renamed[count - 1], branch);
    drop_unread_flags(renamed, renamed + count, branch);
}
