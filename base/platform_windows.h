/* Conversions between this program's UTF-8 and descriptors, and Windows' UTF-16 and handles. */
#pragma once

#include "base/platform_system.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <io.h>

/* UTF-8 to UTF-16, and back. The caller frees the result. */
wchar_t *windows_widen(const char *text);
char *windows_narrow(const wchar_t *text);

static inline HANDLE windows_handle(int file)
{
    return (HANDLE)_get_osfhandle(file); /* NOLINT(performance-no-int-to-ptr) */
}
