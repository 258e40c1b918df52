/* Microsoft's C++ name mangling. No system library for C reads it. */
#pragma once

/*
 * "?push_back@?$vector@H@std@@QEAAXH@Z" gives "std::vector<...>::push_back": the scopes and the
 * name, without template arguments or signature. NULL if it is not understood. The caller frees it.
 */
char *mangled_qualified_name(const char *mangled);
