/* The x86-64 decoder: joins an instruction's operands to the effects of its mnemonic. */
#include "base/compiler.h"
#include "decode/decoder.h"
#include "decode/words.h"
#include "decode/x86_effects.h"
#include "decode/x86_operands.h"

enum {
    REGISTER_RBP = REGISTER_GENERAL + 5,
    REGISTER_RSI = REGISTER_GENERAL + 6,
    REGISTER_RDI = REGISTER_GENERAL + 7,
    STACK_SLOT = 8, /* bytes */
};

static void add_general_registers(RegisterList *list, unsigned bits)
{
    for (; bits; bits &= bits - 1)
        registers_add(list, REGISTER_GENERAL + __builtin_ctz(bits));
}

/* 0f 19 to 0f 1f do nothing unless MPX or CET is on, and Capstone 4 rejects some, such as rdssp. */
static bool is_long_nop(const X86Encoding *encoding)
{
    return !encoding->vex && encoding->map == MAP_0F && encoding->opcode >= 0x19 &&
           encoding->opcode <= 0x1f;
}

static bool decode_nop(const X86Encoding *encoding, Instruction *instruction, Form *form)
{
    instruction->length = encoding->head_size + encoding->displacement_size;
    instruction->traits = TRAIT_NOP;
    form_name(form, "nop");
    return true;
}

static bool is_string(const X86Encoding *encoding)
{
    return encoding->map == MAP_ONE_BYTE && encoding->opcode >= 0xa4 && encoding->opcode <= 0xaf &&
           (encoding->opcode & 0xfe) != 0xa8;
}

/* By opcode, since movsd and cmpsd are also the names of SSE instructions. */
static bool decode_string(const X86Encoding *encoding, Instruction *instruction, Form *form)
{
    static const struct {
        const char *mnemonic;
        StringKind kind;
        Register base;
        uint16_t reads, writes;
    } strings[] = {
        {"movs", STRING_MOVE, REGISTER_RSI, RSI | RDI, RSI | RDI},
        {"cmps", STRING_COMPARE, REGISTER_RSI, RSI | RDI, RSI | RDI},
        {0}, /* test */
        {"stos", STRING_STORE, REGISTER_RDI, RAX | RDI, RDI},
        {"lods", STRING_LOAD, REGISTER_RSI, RSI, RAX | RSI},
        {"scas", STRING_SCAN, REGISTER_RDI, RAX | RDI, RDI},
    };
    unsigned which = (encoding->opcode - 0xa4U) / 2;
    StringKind kind = strings[which].kind;
    unsigned size = !(encoding->opcode & 1) ? 1
                    : encoding->wide        ? 8
                    : encoding->size_prefix ? 2
                                            : 4;
    unsigned counter = encoding->repeat_prefix ? RCX : 0;

    instruction->length = encoding->head_size;
    instruction->string = kind;
    instruction->base = strings[which].base;
    instruction->load_size = kind == STRING_STORE ? 0 : size;
    instruction->store_size = kind == STRING_STORE || kind == STRING_MOVE ? size : 0;
    instruction->traits = counter ? TRAIT_REPEATED : 0;
    add_general_registers(&instruction->reads, strings[which].reads | counter);
    add_general_registers(&instruction->writes, strings[which].writes | counter);
    if (kind == STRING_COMPARE || kind == STRING_SCAN)
        access_flags(instruction, WRITES_FLAGS | WRITES_CARRY);

    form_name(form, strings[which].mnemonic);
    form->prefix = counter ? PREFIX_REP : PREFIX_NONE;
    form_add(form, OPERAND_MEMORY, operand_width(size));
    return true;
}

static const X86Operand *first_of_kind(const X86Syntax *syntax, OperandKind kind)
{
    for (unsigned i = 0; i < syntax->count; i++)
        if (syntax->operands[i].kind == kind)
            return &syntax->operands[i];
    return NULL;
}

static const char *plain_mnemonic(const X86Syntax *syntax)
{
    return syntax->mnemonic + (syntax->encoding.vex && syntax->mnemonic[0] == 'v');
}

static bool has_vector_operand(const X86Syntax *syntax)
{
    return first_of_kind(syntax, OPERAND_VECTOR) || first_of_kind(syntax, OPERAND_MMX);
}

/* The effects of the mnemonic, narrowed to these operands. */
static X86Effects effects_of_form(const X86Syntax *syntax)
{
    bool is_imul = word_among(syntax->mnemonic, "imul");
    X86Effects effects =
        *x86_effects_of(is_imul && syntax->count == 1 ? "mul" : plain_mnemonic(syntax));
    const X86Operand *first = &syntax->operands[0];
    bool has_memory = first_of_kind(syntax, OPERAND_MEMORY);

    bool replaces = (syntax->encoding.vex && !(effects.quirks & QUIRK_ACCUMULATES)) ||
                    (is_imul && syntax->count == 3) ||
                    (has_memory && effects.traits & TRAIT_TRANSFER) ||
                    (first->kind == OPERAND_MEMORY && has_vector_operand(syntax));
    if (effects.access == ACCESS_UPDATE && replaces) {
        effects.access = ACCESS_WRITE;
        effects.traits &= ~TRAIT_MERGES;
    }
    if (effects.access == ACCESS_WRITE && first->kind == OPERAND_GENERAL && first->size < 4) {
        effects.access = ACCESS_UPDATE;
        effects.traits = (effects.traits & ~(TRAIT_MOVE | TRAIT_TRANSFER)) | TRAIT_MERGES;
    }
    if (effects.writes == (RAX | RDX) && syntax->count == 1 && first->size == 1) {
        effects.reads = effects.writes = RAX; /* a byte's mul and div keep both halves in ax */
    }

    if (!has_memory && !(effects.quirks & (QUIRK_PUSHES | QUIRK_POPS)))
        effects.traits &= ~TRAIT_TRANSFER;
    if (syntax->count != 2 || !first->value || !syntax->operands[1].value)
        effects.traits &= ~TRAIT_MOVE;
    return effects;
}

/* Whether the result is the same whatever the sources hold. */
static bool is_idiom(const X86Syntax *syntax, const X86Effects *effects)
{
    if (!(effects->quirks & (QUIRK_CANCELS | QUIRK_SATURATES)) || syntax->count < 2)
        return false;
    const X86Operand *last = &syntax->operands[syntax->count - 1];
    return last->size >= 4 && last->value && last->value == last[-1].value;
}

static unsigned memory_size(const X86Syntax *syntax, const X86Operand *memory)
{
    bool is_plain = syntax->encoding.map == MAP_ONE_BYTE && syntax->mnemonic[0] != 'f';
    unsigned corrected = is_plain ? 0 : x86_corrected_memory_size(plain_mnemonic(syntax));
    return corrected ? corrected : GREATER(memory->size, 1);
}

static void use_memory(const X86Syntax *syntax, const X86Operand *memory, unsigned access,
                       Instruction *instruction)
{
    instruction->base = memory->base;
    instruction->index = memory->index;
    instruction->traits |= memory->pc_relative ? TRAIT_PC_RELATIVE : 0;
    instruction->traits |= memory->index && memory->scaled ? TRAIT_SCALED_INDEX : 0;
    unsigned size = access ? memory_size(syntax, memory) : 0;
    instruction->load_size = access & ACCESS_READ ? size : 0;
    instruction->store_size = access & ACCESS_WRITE ? size : 0;
}

static void use_operands(const X86Syntax *syntax, const X86Effects *effects,
                         Instruction *instruction)
{
    for (unsigned i = 0; i < syntax->count; i++) {
        const X86Operand *operand = &syntax->operands[i];
        bool is_result = i == 0 || (i == 1 && effects->quirks & QUIRK_WRITES_SECOND) ||
                         (i == 2 && effects->traits & TRAIT_GATHER); /* the mask is cleared */
        unsigned access = is_result ? effects->access : ACCESS_READ;
        if (operand->kind == OPERAND_IMMEDIATE) {
            instruction->traits |= effects->branch ? 0 : TRAIT_IMMEDIATE;
            if (operand->size == 2 && syntax->encoding.size_prefix)
                instruction->traits |= TRAIT_LENGTH_CHANGING;
        } else if (operand->kind != OPERAND_MEMORY) {
            access_register(instruction, operand->value, access);
        } else if (effects->quirks & QUIRK_ARITHMETIC_ADDRESS) {
            registers_add(&instruction->reads, operand->base);
            registers_add(&instruction->reads, operand->index);
            instruction->traits |= operand->pc_relative ? TRAIT_PC_RELATIVE : 0;
        } else {
            use_memory(syntax, operand, access, instruction);
        }
    }
}

static unsigned flags_of_condition(unsigned condition)
{
    enum { BELOW = 1, BELOW_OR_EQUAL = 3 }; /* the lowest bit only negates */
    unsigned test = (condition & 15) >> 1;
    return test == BELOW ? READS_CARRY : READS_FLAGS | (test == BELOW_OR_EQUAL ? READS_CARRY : 0);
}

static void use_implied_registers(const X86Syntax *syntax, const X86Effects *effects,
                                  Instruction *instruction)
{
    add_general_registers(&instruction->reads, effects->reads);
    add_general_registers(&instruction->writes, effects->writes);
    if (effects->quirks & QUIRK_READS_XMM0 && !syntax->encoding.vex)
        registers_add(&instruction->reads, REGISTER_VECTOR);
    if (effects->quirks & QUIRK_WRITES_XMM0)
        registers_add(&instruction->writes, REGISTER_VECTOR);
    if (effects->quirks & QUIRK_X87) {
        /* With the stack as one register, only a load from memory can start a new chain. */
        bool starts_chain = instruction->load_size && word_among(syntax->mnemonic, "fld fild");
        access_register(instruction, REGISTER_X87, starts_chain ? ACCESS_WRITE : ACCESS_UPDATE);
    }
    access_flags(instruction, effects->flags);
    if (effects->quirks & QUIRK_CONDITION)
        access_flags(instruction, flags_of_condition(syntax->encoding.opcode));
}

static void use_stack(const X86Syntax *syntax, const X86Effects *effects, Instruction *instruction)
{
    if (word_among(syntax->mnemonic, "leave")) {
        instruction->base = REGISTER_RBP;
        instruction->load_size = STACK_SLOT;
    }
    if (!(effects->quirks & (QUIRK_PUSHES | QUIRK_POPS)))
        return;
    bool pushes = effects->quirks & QUIRK_PUSHES;
    instruction->traits |= TRAIT_STACK;
    instruction->stack_change = pushes ? -STACK_SLOT : STACK_SLOT;
    *(pushes ? &instruction->store_size : &instruction->load_size) = STACK_SLOT;
    if (!first_of_kind(syntax, OPERAND_MEMORY))
        instruction->base = REGISTER_X86_RSP;
}

static BranchKind branch_of(const X86Syntax *syntax, const X86Effects *effects)
{
    bool indirect = syntax->count && syntax->operands[0].kind != OPERAND_IMMEDIATE;
    if (indirect && effects->branch == BRANCH_JUMP)
        return BRANCH_INDIRECT_JUMP;
    return indirect && effects->branch == BRANCH_CALL ? BRANCH_INDIRECT_CALL : effects->branch;
}

/* Of an instruction that stores. */
static bool is_locked(const X86Syntax *syntax)
{
    const char *lockable = "add adc and btc btr bts cmpxchg* dec inc neg not or sbb sub xadd xor";
    return word_among(syntax->mnemonic, "xchg") ||
           (syntax->encoding.locked && word_among(syntax->mnemonic, lockable));
}

static OperandKind address_kind(const X86Operand *address)
{
    if (!address->index)
        return address->pc_relative ? OPERAND_PC_RELATIVE : OPERAND_BASE;
    if (!address->base)
        return OPERAND_INDEX_ONLY;
    return address->scaled ? OPERAND_SCALED : OPERAND_INDEXED;
}

static FormOperand form_operand(const X86Syntax *syntax, const X86Effects *effects,
                                const X86Operand *operand)
{
    bool is_last = operand == &syntax->operands[syntax->count - 1];
    if (operand->kind == OPERAND_MEMORY && effects->quirks & QUIRK_ARITHMETIC_ADDRESS)
        return (FormOperand){address_kind(operand),
                             operand_width(syntax->encoding.displacement_size)};
    if (operand->kind == OPERAND_MEMORY)
        return (FormOperand){OPERAND_MEMORY,
                             effects->access ? operand_width(memory_size(syntax, operand)) : 0};
    if (operand->kind == OPERAND_IMMEDIATE && effects->branch)
        return (FormOperand){OPERAND_IMMEDIATE, 0};
    if (is_last && operand->kind == OPERAND_GENERAL && effects->quirks & QUIRK_SHIFT)
        return (FormOperand){OPERAND_COUNT_CL, 0};
    if (is_last && is_idiom(syntax, effects))
        return (FormOperand){OPERAND_SAME, 0};
    return (FormOperand){operand->kind, operand_width(operand->size)};
}

static bool decode(const uint8_t *bytes, size_t size, Instruction *instruction, Form *form)
{
    X86Syntax syntax = {0};
    if (!x86_encoding_parse(bytes, size, &syntax.encoding))
        return false;
    if (is_long_nop(&syntax.encoding))
        return decode_nop(&syntax.encoding, instruction, form);
    if (is_string(&syntax.encoding))
        return decode_string(&syntax.encoding, instruction, form);
    if (!x86_read_operands(bytes, size, &syntax))
        return false;
    if (word_among(syntax.mnemonic, "nop"))
        return decode_nop(&syntax.encoding, instruction, form);

    X86Effects effects = effects_of_form(&syntax);
    instruction->length = syntax.length;
    instruction->traits = effects.traits;
    instruction->branch = branch_of(&syntax, &effects);
    use_operands(&syntax, &effects, instruction);
    use_implied_registers(&syntax, &effects, instruction);
    use_stack(&syntax, &effects, instruction);

    if (is_idiom(&syntax, &effects)) {
        instruction->reads = (RegisterList){0};
        instruction->traits |= effects.quirks & QUIRK_CANCELS ? TRAIT_ZERO_IDIOM : 0;
    }
    if (has_vector_operand(&syntax) || effects.quirks & QUIRK_X87)
        instruction->traits |= TRAIT_VECTOR;
    if (instruction->store_size) {
        instruction->traits &= ~(TRAIT_FUSES_ARITHMETIC | TRAIT_FUSES_LOGIC);
        if (is_locked(&syntax)) {
            instruction->traits |= TRAIT_LOCKED;
            form->prefix = PREFIX_LOCK;
        }
    }

    form_name(form, syntax.mnemonic);
    for (unsigned i = 0; i < syntax.count; i++) {
        FormOperand operand = form_operand(&syntax, &effects, &syntax.operands[i]);
        form_add(form, operand.kind, operand.width);
    }
    return true;
}

static bool shape_of(const uint8_t *bytes, size_t size, Shape *shape)
{
    X86Encoding encoding;
    if (!x86_encoding_parse(bytes, size, &encoding))
        return false;
    shape->displacement = x86_displacement(bytes, &encoding);
    /* The last byte can be an opcode (3DNow!) or a register (vblendvps, FMA4). */
    bool tail_matters =
        encoding.vex ? encoding.map == MAP_0F3A : encoding.map == MAP_0F && encoding.opcode == 0x0f;
    if (tail_matters || encoding.head_size > sizeof shape->key)
        return false;
    for (unsigned i = 0; i < encoding.head_size; i++)
        shape->key |= (uint64_t)bytes[i] << (8 * i);
    return true;
}

static size_t text_of(const uint8_t *bytes, size_t size, uint64_t address,
                      char text[INSTRUCTION_TEXT_SIZE])
{
    X86Encoding encoding;
    if (!x86_encoding_parse(bytes, size, &encoding))
        return 0;
    size_t length;
    bool readable = x86_disassemble_plain(bytes, size, address, &encoding, &length);
    if (is_long_nop(&encoding))
        length = (size_t)encoding.head_size + encoding.displacement_size;
    else if (!readable)
        return 0;

    /* With its prefixes if Capstone can manage them. */
    const cs_insn *disassembly = disassemble(ISA_X86_64, bytes, size, address);
    if (!disassembly || disassembly->size != length)
        disassembly = x86_disassemble_plain(bytes, size, address, &encoding, &(size_t){0});
    if (disassembly)
        disassembly_text(disassembly, text);
    else
        text_append(text, "nop");
    if (x86_is_vbroadcasti128(&encoding) && word_among(text, "vbroadcastf*"))
        text[sizeof "vbroadcast" - 1] = 'i';
    return length;
}

const Decoder x86_decoder = {
    .shape = shape_of,
    .decode = decode,
    .text = text_of,
    /* rol rdi by 3, 13, 61 and 51; an xchg follows */
    .marker_preamble = {0x48, 0xc1, 0xc7, 3, 0x48, 0xc1, 0xc7, 13, 0x48, 0xc1, 0xc7, 61, 0x48, 0xc1,
                        0xc7, 51},
    .marker_length = 19,
    .shortest = 1,
};
