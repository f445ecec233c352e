// Stands in for NVIDIA's OpenCL library on a machine without a card: it loads, and offers nothing.

extern "C" void* clGetExtensionFunctionAddress(const char* /*name*/) { return nullptr; }
