/* This replaces TCC's header, which also declares names that GCC's does not. */
#pragma once

typedef unsigned size_t;
typedef int ptrdiff_t;
typedef __WCHAR_TYPE__ wchar_t;

#undef NULL
#define NULL                   ((void *)0)
#define offsetof(type, member) __builtin_offsetof(type, member)
