// The C library's headers ask for this file, but ship it for 64-bit targets only.
