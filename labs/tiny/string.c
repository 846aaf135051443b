/* These functions are weak: if a lab's answer defines one too, the linker takes the answer's. */
#include "string.h"

/* `rep` repeats an instruction ECX times. Each time, ESI and EDI go on to the next byte. */
static void copy_upward(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

__attribute__((weak)) void *memcpy(void *to, const void *from, size_t size)
{
    copy_upward(to, from, size);
    return to;
}

/* If `to` lies inside the source, copying upward would overwrite bytes that are still needed.
 * Without volatile, the compiler could turn the loop into a call of memmove. */
__attribute__((weak)) void *memmove(void *to, const void *from, size_t size)
{
    if ((size_t)to - (size_t)from >= size)
        copy_upward(to, from, size);
    else
        while (size-- > 0)
            ((volatile char *)to)[size] = ((const char *)from)[size];
    return to;
}

__attribute__((weak)) void *memset(void *to, int byte, size_t size)
{
    void *next = to;
    __asm__ volatile("rep stosb" : "+D"(next), "+c"(size) : "a"(byte) : "memory");
    return to;
}

__attribute__((weak)) int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}
