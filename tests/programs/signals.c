/* Signal handlers, on any stack and at any depth. */
#include "common.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

enum { STACK_SIZE = 1 << 20 };

SPINNER(work);
SPINNER(handler_work);

static void install(int number, void (*function)(int), int flags)
{
    struct sigaction action = {.sa_handler = function, .sa_flags = flags};
    REQUIRE(sigaction(number, &action, NULL) == 0);
}

static volatile long handled, nesting;
static sigjmp_buf landing;

FUNCTION static void handler(int number)
{
    handled++;
    if (nesting-- > 1)
        raise(number);
    handler_work(100);
}

FUNCTION static void escaping_handler(int number)
{
    (void)number;
    handler_work(100);
    siglongjmp(landing, 1);
}

FUNCTION static void interrupted(void)
{
    work(10);
    raise(SIGUSR1);
}

FUNCTION static void raise_times(long times)
{
    for (volatile long i = 0; i < times; i++) {
        if (sigsetjmp(landing, 1) == 0)
            interrupted();
        work(1);
    }
}

static void use_stack(void *stack)
{
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_SIZE}, NULL) == 0);
}

static void plain(long times)
{
    install(SIGUSR1, handler, 0);
    raise_times(times);
}

static void escape(long times)
{
    install(SIGUSR1, escaping_handler, 0);
    raise_times(times);
}

static void low_stack(long times)
{
    use_stack(map_memory(STACK_SIZE, PROT_READ | PROT_WRITE));
    install(SIGUSR1, handler, SA_ONSTACK);
    raise_times(times);
}

static void high_stack(long times)
{
    char stack[STACK_SIZE];
    use_stack(stack);
    install(SIGUSR1, handler, SA_ONSTACK);
    raise_times(times);
}

static void escape_high_stack(long times)
{
    char stack[STACK_SIZE];
    use_stack(stack);
    install(SIGUSR1, escaping_handler, SA_ONSTACK);
    raise_times(times);
}

static long thread_times;

static void *thread_main(void *stack)
{
    use_stack(stack);
    raise_times(thread_times);
    return NULL;
}

static void in_thread(long times)
{
    char stack[STACK_SIZE];
    pthread_t thread;
    thread_times = times;
    install(SIGUSR1, handler, SA_ONSTACK);
    REQUIRE(pthread_create(&thread, NULL, thread_main, stack) == 0);
    pthread_join(thread, NULL);
}

static void nested(long depth)
{
    nesting = depth;
    install(SIGUSR1, handler, SA_NODEFER);
    raise_times(1);
}

static void nested_on_own_stack(long depth)
{
    nesting = depth;
    use_stack(map_memory(STACK_SIZE, PROT_READ | PROT_WRITE));
    install(SIGUSR1, handler, SA_NODEFER | SA_ONSTACK);
    raise_times(1);
}

/* Prints how often it called work, and how many signals came. */
FUNCTION static void storm(long signals)
{
    long calls = 0;
    install(SIGALRM, handler, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (; handled < signals; calls++)
        work(calls % 2 + 3);
    install(SIGALRM, SIG_IGN, 0);
    printf("%ld %ld\n", calls, handled);
}

static void die(long number)
{
    signal((int)number, SIG_DFL); /* a shell's background job inherits an ignored SIGINT */
    work(100);
    raise((int)number);
}

SCENARIOS(SCENARIO(plain), SCENARIO(escape), SCENARIO(low_stack), SCENARIO(high_stack),
          SCENARIO(escape_high_stack), SCENARIO(in_thread), SCENARIO(nested),
          SCENARIO(nested_on_own_stack), SCENARIO(storm), SCENARIO(die))
