// An assembler and a stack machine: switches, function tables, structs by value, variadic calls, arrays of computed
// size and long jumps.
#include <ctype.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { PUSH, COPY, SWAP, DROP, ADD, MULTIPLY, DIVIDE, LESS, ROOT, JUMP_IF, PRINT, OPERATIONS } Operation;
typedef struct { enum { WHOLE, REAL } kind; int64_t whole; double real; } Number;
typedef struct { Operation operation; Number operand; } Step;
typedef struct { Number *stack; size_t depth, room; uint32_t checksum; } Machine;

static const char *const NAMES[] = {"push", "copy", "swap", "drop", "add", "mul", "div", "less", "root", "if", "print"};
static jmp_buf on_failure;

static _Noreturn void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
  longjmp(on_failure, 1);
}

static inline Number whole(int64_t value) { return (Number){WHOLE, value, 0}; }
static inline Number real(double value) { return (Number){REAL, 0, value}; }
static inline double as_real(Number number) { return number.kind == REAL ? number.real : (double)number.whole; }
static inline uint32_t rotate(uint32_t bits, unsigned by) { return bits << (by & 31) | bits >> (-by & 31); }

static void push(Machine *machine, Number number) {
  if (machine->depth == machine->room) fail("the stack is full at %zu\n", machine->depth);
  machine->checksum = rotate(machine->checksum, 5) ^ (uint32_t)number.whole;
  machine->stack[machine->depth++] = number;
}

static Number pop(Machine *machine) {
  if (!machine->depth) fail("the stack is empty\n");
  return machine->stack[--machine->depth];
}

static Number combine(Operation operation, Number a, Number b) {
  int exact = a.kind == WHOLE && b.kind == WHOLE;
  int64_t result;
  switch (operation) {
  case ADD:
    return exact && !__builtin_add_overflow(a.whole, b.whole, &result) ? whole(result) : real(as_real(a) + as_real(b));
  case MULTIPLY:
    return exact && !__builtin_mul_overflow(a.whole, b.whole, &result) ? whole(result) : real(as_real(a) * as_real(b));
  case DIVIDE:
    if (as_real(b) == 0 || isnan(as_real(a))) fail("cannot divide %g\n", as_real(a));
    return exact && a.whole % b.whole == 0 ? whole(a.whole / b.whole) : real(as_real(a) / as_real(b));
  default:
    return whole(as_real(a) < as_real(b));
  }
}

static inline void apply(Machine *machine, Operation operation) {
  Number b = pop(machine);
  push(machine, combine(operation, pop(machine), b));
}

static void copy(Machine *m) { Number a = pop(m); push(m, a); push(m, a); }
static void swap(Machine *m) { Number a = pop(m), b = pop(m); push(m, a); push(m, b); }
static void drop(Machine *m) { pop(m); }
static void add(Machine *m) { apply(m, ADD); }
static void multiply(Machine *m) { apply(m, MULTIPLY); }
static void divide(Machine *m) { apply(m, DIVIDE); }
static void less(Machine *m) { apply(m, LESS); }
static void root(Machine *m) { push(m, real(sqrt(fabs(as_real(pop(m)))))); }
static void print(Machine *m) { printf("%.3f %08x\n", as_real(pop(m)), m->checksum); }
static void (*const ACTIONS[OPERATIONS])(Machine *) = {0, copy, swap, drop, add, multiply, divide, less, root, 0, print};
static inline void act(Machine *machine, Operation operation) { ACTIONS[operation](machine); }

static size_t assemble(const char *text, Step *steps) {
  size_t count = 0;
  for (char *end; *(text += strspn(text, " ")); text = end, ++count) {
    end = (char *)text + strcspn(text, " =");
    Step step = {isalpha((unsigned char)*text) ? COPY : PUSH, whole(atoll(*end == '=' ? end + 1 : text))};
    while (step.operation != PUSH && strncmp(NAMES[step.operation], text, end - text))
      if (++step.operation == OPERATIONS) fail("unknown word '%.*s'\n", (int)(end - text), text);
    end += strcspn(end, " ");
    steps[count] = step;
  }
  return count;
}

static void run(const char *text, size_t room) {
  Step steps[strlen(text)];
  Number stack[room];
  Machine machine = {stack, 0, room, 1};
  for (size_t count = assemble(text, steps), next = 0; next < count;) {
    Step step = steps[next++];
    if (step.operation == PUSH) push(&machine, step.operand);
    else if (step.operation != JUMP_IF) act(&machine, step.operation);
    else if (pop(&machine).whole) next = step.operand.whole;
  }
  act(&machine, PRINT);
}

int main(void) {
  static const char *const PROGRAMS[] = {
      "0 1 add copy 200000 less if=1 root", "3 copy mul copy copy mul 7 div swap drop", "1 0 div", "1 copy 1 if=1", "2 halve"};
  for (volatile int index = 0; index < 5; ++index)
    if (!setjmp(on_failure)) run(PROGRAMS[index], 64);
}
