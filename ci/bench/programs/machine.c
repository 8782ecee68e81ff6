/* A stack machine whose state is in memory, and a compressor that works through a stream's members. */
#include "common.h"

enum { PUSH, LOAD, STORE, ADD, MULTIPLY, HALVE, ODD, EQUAL, JUMP, JUMP_UNLESS, STOP };

typedef struct {
    const signed char *code;
    int64_t stack[16], variables[4];
    int next, depth;
} Machine;

static void push(Machine *m, int64_t value) { m->stack[m->depth++] = value; }
static int64_t pop(Machine *m) { return m->stack[--m->depth]; }

static void run(Machine *m) {
    for (m->next = 0;;) {
        int64_t x;
        switch (m->code[m->next++]) {
        case PUSH: push(m, m->code[m->next++]); break;
        case LOAD: push(m, m->variables[m->code[m->next++]]); break;
        case STORE: x = pop(m), m->variables[m->code[m->next++]] = x; break;
        case ADD: x = pop(m), push(m, x + pop(m)); break;
        case MULTIPLY: x = pop(m), push(m, x * pop(m)); break;
        case HALVE: push(m, pop(m) / 2); break;
        case ODD: push(m, pop(m) % 2 != 0); break;
        case EQUAL: x = pop(m), push(m, x == pop(m)); break;
        case JUMP: m->next = m->code[m->next]; break;
        case JUMP_UNLESS: m->next = pop(m) ? m->next + 1 : m->code[m->next]; break;
        default: return;
        }
    }
}

/* Counts in variable 1 the steps of the Collatz sequence from variable 0. */
static const signed char collatz[] = {
    LOAD, 0, PUSH, 1, EQUAL, JUMP_UNLESS, 8, STOP,
    LOAD, 1, PUSH, 1, ADD, STORE, 1, LOAD, 0, LOAD, 0, ODD, JUMP_UNLESS, 32,
    PUSH, 3, MULTIPLY, PUSH, 1, ADD, STORE, 0, JUMP, 0,
    HALVE, STORE, 0, JUMP, 0,
};

typedef struct {
    unsigned char *out;
    size_t used;
    uint32_t bits;
    int bit_count;
    int latest[1 << 12];
} Stream;

static void put_bits(Stream *s, uint32_t value, int count) {
    s->bits |= value << s->bit_count;
    for (s->bit_count += count; s->bit_count >= 8; s->bit_count -= 8, s->bits >>= 8)
        s->out[s->used++] = (unsigned char)s->bits;
}

static void compress(Stream *s, const unsigned char *data, int size) {
    for (int at = 0; at < size - 40;) {
        uint32_t start = data[at] | data[at + 1] << 8 | data[at + 2] << 16;
        int *slot = &s->latest[start * 2654435761u >> 20], from = *slot, length = 0;
        *slot = at;
        while (from < at && at - from < 4096 && length < 31 && data[from + length] == data[at + length])
            length++;
        if (length < 3)
            put_bits(s, (uint32_t)data[at++] << 1, 9);
        else
            put_bits(s, (uint32_t)(1 | length << 1 | (at - from) << 6), 18), at += length;
    }
}

int main(void) {
    static Stream stream;
    Machine machine = {.code = collatz + opaque(0)};
    unsigned char *data = make_picture(1024, 1024, 1);
    uint64_t sum = 0;
    for (int start = 1; start < 40000; start++) {
        machine.variables[0] = start;
        run(&machine);
    }
    stream.out = malloc(2 << 20);
    for (int round = 0; round < 40; round++) {
        stream.used = 0;
        compress(&stream, data, 1 << 20);
        sum = digest(sum, stream.out, stream.used);
    }
    printf("%lld %llx\n", (long long)machine.variables[1], (unsigned long long)sum);
    return 0;
}
