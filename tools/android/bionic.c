// What Android's system libraries have and glibc lacks, or numbers otherwise. Each `bionic_NAME`
// is exported as NAME. runtime.py forwards the rest of the C library to glibc.

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The standard streams, as an array of Bionic's FILE.
char bionic___sF[3 * 152];

static FILE* stream_of(FILE* file) {
  const char* const address = (const char*)file;
  return address >= bionic___sF && address < bionic___sF + sizeof bionic___sF ? stderr : file;
}

int bionic_fflush(FILE* file) { return fflush(stream_of(file)); }
int bionic_fputc(int byte, FILE* file) { return fputc(byte, stream_of(file)); }
size_t bionic_fwrite(const void* data, size_t size, size_t count, FILE* file) {
  return fwrite(data, size, count, stream_of(file));
}
int bionic_vfprintf(FILE* file, const char* format, va_list values) {
  return vfprintf(stream_of(file), format, values);
}
int bionic_fprintf(FILE* file, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int written = bionic_vfprintf(file, format, values);
  va_end(values);
  return written;
}

int* bionic___errno(void) { return &errno; }
size_t bionic___strlen_chk(const char* text) { return strlen(text); }
void bionic_android_set_abort_message(const char* message) { fputs(message, stderr); }

long bionic_sysconf(int name) {
  enum { page_size = 39, page_size_too = 40, processors = 96, processors_online = 97 };
  if (name == page_size || name == page_size_too) return sysconf(_SC_PAGESIZE);
  // As on a phone. With fewer than two, torch would have no thread for `torch.jit.fork`.
  return name == processors || name == processors_online ? 4 : -1;
}

// The log is dropped, and a model is loaded from a file, never from an app's assets.
void __android_log_print(void) {}
void __android_log_vprint(void) {}
void __android_log_write(void) {}
void __android_log_assert(void) { abort(); }
void AAssetManager_fromJava(void) { abort(); }
void AAssetManager_open(void) { abort(); }
void AAsset_close(void) { abort(); }
void AAsset_getBuffer(void) { abort(); }
void AAsset_getLength(void) { abort(); }
