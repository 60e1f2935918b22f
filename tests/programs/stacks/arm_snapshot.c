/* For aarch64 without a C library. It writes its own registers and stack to standard output, as
 * x0 to x30, sp, pc and then the bytes, from a leaf function inside a signal handler. */
#ifdef __aarch64__

#define APART __attribute__((noinline, disable_tail_calls))

enum {
    WRITE = 64,
    EXIT = 93,
    KILL = 129,
    SIGACTION = 134,
    GETPID = 172,
    SIGUSR1 = 10,
    RESTORER = 0x04000000
};

static unsigned long registers[33];
static char *stack_top;

__attribute__((always_inline)) static inline long call(long number, long a, long b, long c, long d)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
}

APART static void leaf(void)
{
    __asm__ volatile("stp x29, x30, [%0, 232]; mov x9, sp; adr x10, .; stp x9, x10, [%0, 248]"
                     :
                     : "r"(registers)
                     : "x9", "x10", "memory");
    call(WRITE, 1, (long)registers, sizeof registers, 0);
    call(WRITE, 1, (long)registers[31], stack_top - (char *)registers[31], 0);
}

APART static void handler(void)
{
    leaf();
}

/* As in the kernel's vdso, which has no unwind rules for it either. */
void restorer(void);
__asm__("nop; .type restorer, %function; restorer: mov x8, 139; svc 0; .size restorer, 8");

APART static void interrupted(void)
{
    call(KILL, call(GETPID, 0, 0, 0, 0), SIGUSR1, 0, 0);
}

APART static void outer(void)
{
    volatile long action[4] = {(long)handler, RESTORER, (long)restorer};
    call(SIGACTION, SIGUSR1, (long)action, 0, 8);
    interrupted();
}

void _start(void);
APART void _start(void)
{
    __asm__ volatile(".cfi_undefined x30");
    stack_top = __builtin_frame_address(0);
    outer();
    call(EXIT, 0, 0, 0, 0);
}

#endif
