/* Those of GCC's built-in functions that a lab's answer may well use, and TCC lacks. The workbench
 * includes this before every C file. With one CPU, an operation is atomic if it is one instruction.
 */
#pragma once

enum {
    __ATOMIC_RELAXED,
    __ATOMIC_CONSUME,
    __ATOMIC_ACQUIRE,
    __ATOMIC_RELEASE,
    __ATOMIC_ACQ_REL,
    __ATOMIC_SEQ_CST
};

#define __atomic_size(place) _Static_assert(sizeof *(place) <= 4, "TCC lacks atomics of 64 bits")

/* `instruction` changes *place, and leaves the old value in its register. */
#define __swapping(instruction, place, value)                                                      \
    ({                                                                                             \
        __atomic_size(place);                                                                      \
        __typeof__(*(place)) __old = (value);                                                      \
        __asm__ volatile(instruction " %0, (%1)" : "+a"(__old) : "d"(place) : "memory");           \
        __old;                                                                                     \
    })

#define __sync_fetch_and_add(place, value)       __swapping("xadd", place, value)
#define __sync_lock_test_and_set(place, value)   __swapping("xchg", place, value)
#define __sync_lock_release(place)               ((void)(*(place) = 0))
#define __atomic_fetch_add(place, value, order)  __swapping("xadd", place, value)
#define __atomic_fetch_sub(place, value, order)  __swapping("xadd", place, -(value))
#define __atomic_exchange_n(place, value, order) __swapping("xchg", place, value)
#define __sync_fetch_and_sub(place, value)       __swapping("xadd", place, -(value))
#define __atomic_test_and_set(place, order)      __swapping("xchg", (volatile _Bool *)(place), 1)
#define __atomic_clear(place, order)             __sync_lock_release((volatile _Bool *)(place))
#define __atomic_load_n(place, order)                                                              \
    ({                                                                                             \
        __atomic_size(place);                                                                      \
        *(place);                                                                                  \
    })
#define __atomic_store_n(place, value, order) ((void)__swapping("xchg", place, value))

#define __sync_add_and_fetch(place, value)                                                         \
    ({                                                                                             \
        __typeof__(*(place)) __step = (value);                                                     \
        (__typeof__(__step))(__swapping("xadd", place, __step) + __step);                          \
    })
#define __sync_sub_and_fetch(place, value)      __sync_add_and_fetch(place, -(value))
#define __atomic_add_fetch(place, value, order) __sync_add_and_fetch(place, value)
#define __atomic_sub_fetch(place, value, order) __sync_add_and_fetch(place, -(value))

#define __sync_val_compare_and_swap(place, expected, value)                                        \
    ({                                                                                             \
        __atomic_size(place);                                                                      \
        __typeof__(*(place)) __old = (expected), __new = (value);                                  \
        __asm__ volatile("cmpxchg %2, (%1)" : "+a"(__old) : "d"(place), "c"(__new) : "memory");    \
        __old;                                                                                     \
    })
#define __sync_bool_compare_and_swap(place, expected, value)                                       \
    ({                                                                                             \
        __typeof__(*(place)) __expected = (expected);                                              \
        __sync_val_compare_and_swap(place, __expected, value) == __expected;                       \
    })

/* TCC never moves a read or a write, so a fence has nothing to do. */
#define __sync_synchronize()         ((void)0)
#define __atomic_signal_fence(order) ((void)0)
#define __atomic_thread_fence(order) ((void)0)

/* TCC knows that the code ends somewhere only from a call of such a function. */
_Noreturn static inline void __never_return(void)
{
    for (;;) {
    }
}

#define __builtin_trap()        (({ __asm__ volatile("ud2"); }), __never_return())
#define __builtin_unreachable() __builtin_trap()
#define __builtin_ia32_pause()  ({ __asm__ volatile("pause"); })

static inline unsigned long long __builtin_ia32_rdtsc(void)
{
    unsigned low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (unsigned long long)high << 32 | low;
}

/* As with GCC, the result of ctz and of clz is undefined for 0. */
static inline int __builtin_ctz(unsigned bits)
{
    __asm__("bsf %0, %0" : "+r"(bits));
    return bits;
}

static inline int __builtin_clz(unsigned bits)
{
    __asm__("bsr %0, %0" : "+r"(bits));
    return 31 - bits;
}

static inline int __builtin_ctzll(unsigned long long bits)
{
    return (unsigned)bits ? __builtin_ctz(bits) : 32 + __builtin_ctz(bits >> 32);
}

static inline int __builtin_clzll(unsigned long long bits)
{
    return bits >> 32 ? __builtin_clz(bits >> 32) : 32 + __builtin_clz(bits);
}

static inline int __builtin_ffsll(long long bits)
{
    return bits ? __builtin_ctzll(bits) + 1 : 0;
}

static inline int __builtin_popcountll(unsigned long long bits)
{
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

static inline unsigned __builtin_bswap32(unsigned bytes)
{
    __asm__("bswap %0" : "+r"(bytes));
    return bytes;
}

static inline unsigned long long __builtin_bswap64(unsigned long long bytes)
{
    return (unsigned long long)__builtin_bswap32(bytes) << 32 | __builtin_bswap32(bytes >> 32);
}

#define __builtin_bswap16(bytes)       ((unsigned short)(__builtin_bswap32(bytes) >> 16))
#define __builtin_ffs(bits)            __builtin_ffsll((unsigned)(bits))
#define __builtin_popcount(bits)       __builtin_popcountll((unsigned)(bits))
#define __builtin_parity(bits)         (__builtin_popcount(bits) & 1)
#define __builtin_parityll(bits)       (__builtin_popcountll(bits) & 1)
#define __builtin_ctzl                 __builtin_ctz
#define __builtin_clzl                 __builtin_clz
#define __builtin_ffsl                 __builtin_ffs
#define __builtin_popcountl            __builtin_popcount
#define __builtin_parityl              __builtin_parity
#define __builtin_prefetch(place, ...) ((void)(place))

#undef __STDC_HOSTED__
#define __STDC_HOSTED__ 0 /* There is no C library. */

/* Code that asks gets a yes. If TCC lacks the thing, it then says so, and leaves nothing out. */
#define __has_attribute(name) 1
#define __has_builtin(name)   1

/* TCC refuses an unknown attribute by name, which says more than a syntax error would. */
#define _Atomic __attribute__((_Atomic))
#define _Complex __attribute__((_Complex))
#define _Pragma(text) __attribute__((_Pragma))
#define _Thread_local __attribute__((_Thread_local))
#define __auto_type __attribute__((__auto_type))
#define __thread __attribute__((__thread))

/* TCC would call the C library for these, and a lab has none. */
#define __lacking(name)                                                                            \
    ({                                                                                             \
        _Static_assert(0, "TCC lacks " #name);                                                     \
        0;                                                                                         \
    })
#define __builtin_alloca(size)       __lacking(__builtin_alloca)
#define __builtin_strlen(text)       __lacking(__builtin_strlen)
#define __builtin_strcmp(one, other) __lacking(__builtin_strcmp)
