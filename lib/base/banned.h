/* Turns libc calls that cannot be used safely into compile errors. The Makefile includes this
 * file ahead of every source file. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BANNED(call, instead) call##_is_banned_use_##instead

#undef strcpy
#undef strcat
#undef strncpy
#undef strncat
#undef sprintf
#undef vsprintf
#define strcpy(...) BANNED(strcpy, strlcpy)
#define strcat(...) BANNED(strcat, strlcat)
#define strncpy(...) BANNED(strncpy, strlcpy)
#define strncat(...) BANNED(strncat, strlcat)
#define sprintf(...) BANNED(sprintf, snprintf)
#define vsprintf(...) BANNED(vsprintf, vsnprintf)
#define strtok(...) BANNED(strtok, strsep)
#define atoi(...) BANNED(atoi, strtonum)
#define system(...) BANNED(system, posix_spawn)
