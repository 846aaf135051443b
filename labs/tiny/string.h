/* The only functions of the C library that the tiny kernel has. The compiler may call these four by
 * itself, for example to clear or copy a struct, so every kernel needs them. */
#pragma once
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);
