/* The layout is that of Intel's Software Developer's Manual, volume 2, chapter 2 and appendix A. */
#include "decode/x86_encoding.h"

#include "base/compiler.h"

#include <string.h>

/* Bit n of row r: whether opcode 16 r + n has a ModRM byte. In later maps all do. */
static const uint16_t modrm_opcodes[][16] = {
    [MAP_ONE_BYTE] = {0x0f0f, 0x0f0f, 0x0f0f, 0x0f0f, 0, 0, 0x0a08, 0, 0xffff, 0, 0, 0, 0x00c3,
                      0xff0f, 0, 0xc0c0},
    [MAP_0F] = {0xa00f, 0xffff, 0xff0f, 0, 0xffff, 0xffff, 0xffff, 0xff7f, 0, 0xffff, 0xf8f8,
                0xffff, 0x00ff, 0xffff, 0xffff, 0xffff},
};

static bool take_prefix(uint8_t byte, X86Encoding *encoding)
{
    switch (byte) {
    case 0xf0:
        encoding->locked = true;
        break;
    case 0xf2:
    case 0xf3:
        encoding->repeat_prefix = byte;
        break;
    case 0x66:
        encoding->size_prefix = true;
        break;
    case 0x26:
    case 0x2e:
    case 0x36:
    case 0x3e:
    case 0x64:
    case 0x65:
    case 0x67:
        break;
    default:
        if ((byte & 0xf0) != 0x40)
            return false;
    }
    encoding->wide = (byte & 0xf8) == 0x48; /* REX counts only as the last prefix */
    return true;
}

/* Reads the bytes that choose the opcode map, of which two can be read. Returns their number. */
static unsigned take_escape(const uint8_t *bytes, X86Encoding *encoding)
{
    if (bytes[0] == 0x0f) {
        encoding->map = bytes[1] == 0x38 ? MAP_0F38 : bytes[1] == 0x3a ? MAP_0F3A : MAP_0F;
        return encoding->map == MAP_0F ? 1 : 2;
    }
    bool xop = bytes[0] == 0x8f && (bytes[1] & 0x1f) >= 8;
    encoding->vex = bytes[0] == 0xc4 || bytes[0] == 0xc5 || bytes[0] == 0x62 || xop;
    if (!encoding->vex)
        return 0;
    if (bytes[0] == 0xc5) {
        encoding->map = MAP_0F;
        return 2;
    }
    encoding->map = xop || !(bytes[1] & 3) ? MAP_0F3A : bytes[1] & 3;
    return bytes[0] == 0x62 ? 4 : 3;
}

bool x86_encoding_parse(const uint8_t *bytes, size_t size, X86Encoding *encoding)
{
    *encoding = (X86Encoding){0};
    size = LESSER(size, MAX_X86_LENGTH);
    size_t at = 0;
    while (at < size && take_prefix(bytes[at], encoding))
        at++;
    encoding->prefix_count = (uint8_t)at;
    if (at + 1 < size)
        at += take_escape(&bytes[at], encoding);
    if (at >= size)
        return false;
    uint8_t opcode = encoding->opcode = bytes[at++];

    if (encoding->map > MAP_0F || modrm_opcodes[encoding->map][opcode >> 4] >> (opcode & 15) & 1) {
        if (at >= size)
            return false;
        encoding->modrm = bytes[at++];
        unsigned mode = encoding->modrm >> 6;
        unsigned base = encoding->modrm & 7;
        if (mode != 3 && base == 4) {
            if (at >= size)
                return false;
            base = bytes[at++] & 7;
        }
        encoding->displacement_size = mode == 1 ? 1 : mode == 2 || (!mode && base == 5) ? 4 : 0;
    }
    encoding->head_size = (uint8_t)at;
    return at + encoding->displacement_size <= size;
}

int32_t x86_displacement(const uint8_t *bytes, const X86Encoding *encoding)
{
    int32_t displacement = 0;
    if (encoding->displacement_size == 1)
        displacement = (bytes[encoding->head_size] ^ 0x80) - 0x80;
    else if (encoding->displacement_size)
        memcpy(&displacement, &bytes[encoding->head_size], sizeof displacement);
    return displacement;
}
