# shellcheck shell=bash
# Static libraries for Windows, from Debian's source packages, with only what etlcmp uses.

libraries=${root:?}/build-windows-libraries
prefix=$libraries/prefix
mingw=x86_64-w64-mingw32

unpack_source() {
    echo "Building from $1 for Windows" >&2
    rm -rf "${libraries:?}/$1"
    mkdir -p "$libraries/$1"
    (cd "$libraries/$1" && private_apt "$libraries/apt" amd64 source --download-only "$1")
    # apt-get has checked the files against the archive's signature.
    quietly dpkg-source --no-check --extract "$libraries/$1"/*.dsc "$libraries/$1/source"
}

# Debian has no iconv for Windows as such, but GLib carries win-iconv: one public-domain file
# over the system's own code pages.
build_iconv() {
    local folder=$libraries/glib2.0
    [[ -f $prefix/lib/libiconv.a ]] && return
    unpack_source glib2.0
    cat >"$prefix/include/iconv.h" <<'END'
#include <stddef.h>
typedef void *iconv_t;
iconv_t iconv_open(const char *to, const char *from);
int iconv_close(iconv_t converter);
size_t iconv(iconv_t converter, char **in, size_t *in_left, char **out, size_t *out_left);
END
    quietly $mingw-gcc-posix -O2 -c "$folder/source/glib/win_iconv.c" -o "$folder/iconv.o"
    $mingw-ar rcs "$prefix/lib/libiconv.a" "$folder/iconv.o"
}

# It has no CMake files.
build_libmd() {
    [[ -f $prefix/lib/libmd.a ]] && return
    unpack_source libmd
    (
        cd "$libraries/libmd/source" || exit
        quietly ./configure --host=$mingw --prefix="$prefix" --disable-shared CC=$mingw-gcc-posix &&
            quietly make install
    )
}

# Its own build, for this machine, joins the sources into the one file that is then compiled.
build_sqlite() {
    [[ -f $prefix/lib/libsqlite3.a ]] && return
    unpack_source sqlite3
    (
        cd "$libraries/sqlite3/source" || exit
        quietly ./configure --prefix="$prefix" --disable-tcl && quietly make sqlite3.c &&
            quietly $mingw-gcc-posix -O2 -DSQLITE_OMIT_LOAD_EXTENSION -c sqlite3.c &&
            cp sqlite3.h "$prefix/include" &&
            grep -v '^Libs.private' sqlite3.pc >"$prefix/lib/pkgconfig/sqlite3.pc" &&
            $mingw-ar rcs "$prefix/lib/libsqlite3.a" sqlite3.o
    )
}

# libarchive's install target also builds a DLL, which doubles the time, so copy the files instead.
install_libarchive() {
    quietly ninja -C "$1/build" archive_static
    cp "$1"/build/libarchive/libarchive_static.a "$prefix/lib/libarchive.a"
    cp "$1"/source/libarchive/archive{,_entry}.h "$prefix/include"
    cp "$1/build/build/pkgconfig/libarchive.pc" "$prefix/lib/pkgconfig"
}

# library SOURCE_PACKAGE CMAKE_OPTION...: builds and installs it, unless that has been done.
library() {
    local folder=$libraries/$1
    [[ -f $folder/installed ]] && return
    unpack_source "$1"
    PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig quietly cmake -G Ninja -S "$folder/source" -B "$folder/build" \
        -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=$mingw-gcc-posix \
        -DCMAKE_RC_COMPILER=$mingw-windres -DCMAKE_FIND_ROOT_PATH="$prefix;/usr/$mingw" \
        -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O2 \
        -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:2}"
    if [[ $1 == libarchive ]]; then
        install_libarchive "$folder"
    else
        quietly ninja -C "$folder/build" install
    fi
    touch "$folder/installed"
}

build_windows_libraries() {
    # Debian ships these ready to use. Copying libz.a keeps the linker from choosing the DLL.
    mkdir -p "$prefix/lib" "$prefix/include"
    cp -p /usr/$mingw/lib/libz.a "$prefix/lib"
    cp -p /usr/$mingw/include/{zlib,zconf}.h /usr/include/ut{array,hash}.h "$prefix/include"

    build_iconv
    build_libmd
    build_sqlite
    library utf8proc
    library json-c -DDISABLE_WERROR=ON -DBUILD_APPS=OFF
    library xz-utils
    library libxml2 -DLIBXML2_WITH_{C14N,CATALOG,DEBUG,FTP,HTML,HTTP,LZMA,MODULES,PATTERN}=OFF \
        -DLIBXML2_WITH_{PROGRAMS,PYTHON,READER,REGEXPS,SCHEMAS,SCHEMATRON,TESTS,VALID}=OFF \
        -DLIBXML2_WITH_{XINCLUDE,XPATH,XPTR,ZLIB}=OFF
    # libarchive runs a program to ask whether zlib uses WINAPI. The emulator "false" answers no.
    library libarchive -DCMAKE_C_FLAGS=-DLZMA_API_STATIC -DCMAKE_CROSSCOMPILING_EMULATOR=false \
        -DENABLE_{ACL,BZip2,CAT,CNG,CPIO,EXPAT,ICONV,LIBB2,LIBXML2,LZ4,OPENSSL,PCREPOSIX}=OFF \
        -DENABLE_{TAR,TEST,WERROR,XATTR,ZSTD}=OFF
    library curl -DCURL_USE_SCHANNEL=ON -DHTTP_ONLY=ON -DBUILD_CURL_EXE=OFF -DENABLE_UNICODE=ON \
        -DCURL_USE_{LIBPSL,LIBSSH2}=OFF -DUSE_LIBIDN2=OFF -DENABLE_MANUAL=OFF -DPICKY_COMPILER=OFF
}

build_windows() {
    build_windows_libraries
    printf "[properties]\npkg_config_libdir = '%s'\n" "$prefix/lib/pkgconfig" >"$libraries/paths.ini"
    # Not all of their pkg-config files say what a static link needs.
    build build-windows --cross-file "$root/scripts/cross/windows.ini" \
        --cross-file "$libraries/paths.ini" \
        -Dtests=disabled -Dsymbol_servers=enabled -Dwerror=true -Dprefer_static=true \
        -Dc_args="-isystem $prefix/include -DUTF8PROC_STATIC -DLIBXML_STATIC -DLIBARCHIVE_STATIC -DCURL_STATICLIB" \
        -Dc_link_args="-static -s -L$prefix/lib -liconv"
}
