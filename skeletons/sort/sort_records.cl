// A record is a key and, if OSC_VALUES, a value. They lie in separate buffers.

#if OSC_VALUES
typedef osc_input1 osc_value;
#define OSC_VALUE_OF(record) OSC_INPUT(record, 1)
#else
typedef uchar osc_value;
#define OSC_VALUE_OF(record) 0
#endif
#define OSC_KEY_OF(record) OSC_INPUT(record, 0)

typedef struct {
  global osc_element* keys;
  global osc_value* values;
} osc_records;

#define OSC_RECORDS_AT(name) \
  ((osc_records){OSC_AT(osc_element, name##_keys), OSC_AT(osc_value, name##_values)})

OSC_INLINE void osc_put(osc_records to, ulong place, osc_inputs record) {
  to.keys[place] = OSC_KEY_OF(record);
  if (OSC_VALUES) to.values[place] = OSC_VALUE_OF(record);
}

OSC_INLINE void osc_move(osc_records to, ulong place, osc_records from, ulong i) {
  to.keys[place] = from.keys[i];
  if (OSC_VALUES) to.values[place] = from.values[i];
}

#if OSC_RADIX
#define OSC_DIGITS 256
#define osc_digit(key, shift) ((uint)(osc_function(key) >> (shift)) % OSC_DIGITS)
#endif

// NVIDIA's cards compare denormal floats as they are, and then two steps give the same order.
#if OSC_RADIX && OSC_FLOATS && OSC_PTX
#define osc_before(a, b) (!(OSC_DESCENDING ? (a) <= (b) : (a) >= (b)) & ((a) == (a)))
#elif OSC_RADIX
#define osc_before(a, b) (osc_function(a) < osc_function(b))
#elif OSC_DESCENDING
#define osc_before(a, b) osc_function(b, a)
#else
#define osc_before(a, b) osc_function(a, b)
#endif

// A work-item's records stay in a GPU's registers only if the loops over them are unrolled. A CPU's
// compiler would just take many seconds longer.
#if defined(__x86_64__) || defined(__aarch64__)
#define OSC_HAS_REGISTERS 0
#define OSC_IN_REGISTERS OSC_SCALAR_LOOP
#else
#define OSC_HAS_REGISTERS 1
#define OSC_IN_REGISTERS OSC_UNROLL
#endif
#define OSC_FOR_ITEMS(k) OSC_IN_REGISTERS for (uint k = 0; k < OSC_ITEMS; ++k)

#define OSC_KERNEL(group) kernel __attribute__((reqd_work_group_size(group, 1, 1))) void
