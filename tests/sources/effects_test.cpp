// The proofs of purity and of writes. A wrong yes corrupts results, so most cases are near-misses.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using Names = std::vector<std::string>;
using Bodies = std::initializer_list<const char*>;

/// Helpers that a body may call. Those that it does not call must not count.
Facts facts_of(const std::string& body) {
  return Map<int(int)>(R"(
    #define STORE(place, value) (place) = (value)
    #define ID get_global_id(0)
    typedef struct { __global int* pointer; int count; } Holder;
    typedef union { __global int* pointer; ulong bits; } Pun;
    __constant int table[] = {1, 2};
    int peek(__global int* from) { return *from; }
    void poke(__global int* to) { *to = 1; }
    void poke_later(__global int* to);
    void poke_deep(__global int* to) { poke_later(to + 1); }
    void poke_later(__global int* to) { poke(to); }
    void copy(__global int* to, __global int* from) { *to = *from; }
    void poke_held(Holder holder) { *holder.pointer = 1; }
    void point(__global int** pointer, __global int* to) { *pointer = to; }
    __global int* next(__global int* pointer) { return pointer + 1; }
    void bump(int* own) { ++*own; }
    int lane(void) { return get_local_id(0); }
    int func(int v, __global int* p, __global int* q, __global const int* c, __global float* f,
             int_vector_t view, int_matrix_t grid) {
    )" + body + "\nreturn v; }")
      .facts();
}

bool lists(const Facts& facts, const std::string& name) {
  return std::find(facts.written.begin(), facts.written.end(), name) != facts.written.end();
}

TEST(EffectProofs, FindReadsAndPrivateWritesPure) {
  for (const char* body : Bodies{"",
                                 "v = p[v] + *q + c[1] + table[v & 1];",
                                 "v = peek(p) + *next(q);",
                                 "int own[2]; own[v & 1] = *p; v = own[0];",
                                 "bump(&v);",
                                 "STORE(v, p[0]);",
                                 "int own; int* pointer = &own; *pointer = *p;",
                                 "p++; p += 2; p = q; v = *p;",
                                 "__global int* alias = p; v = *alias;",
                                 "Holder h = {p, 1}; h.count = 2; v = *h.pointer;",
                                 "v = vload4(0, p).x;",
                                 "int own[4]; vstore4(vload4(0, p), 0, own);",
                                 "float whole; v = fract(*f, &whole);",
                                 "v = get(view, 0) + get(grid, 0, 1) + view.size;",
                                 "v = view.data[0]; view.size = 0;",
                                 "for (int i = 0; i < v; ++i) v -= p[i];",
                                 "v = sin(*f) + clamp(v, 0, 1) + random_bits(1, v).x;",
                                 "v = p == q;",
                                 "// *p = 1; get_global_id(0);",
                                 "\n#if 0\n*p = 1;\n#endif\n",
                                 "int barrier = 1, printf = 2; v = barrier + printf;"}) {
    const Facts facts = facts_of(body);
    EXPECT_TRUE(facts.pure) << body;
    EXPECT_FALSE(facts.uses_work_items) << body;
    EXPECT_EQ(facts.written, Names()) << body;
  }
}

TEST(EffectProofs, ListExactlyTheParameterThatIsWritten) {
  for (const char* body : Bodies{"*p = 1;",
                                 "p[v] = *q;",
                                 "v[p] = 1;",
                                 "p[q[0]] += 1;",
                                 "++*p;",
                                 "p[1]--;",
                                 "*p++ = 1;",
                                 "*(p + v) |= c[0];",
                                 "(*&p[2]) = 1;",
                                 "STORE(p[0], q[0]);",
                                 "if (v == 12345) *p = 1;",
                                 "switch (v) { case 3: *p = 1; }",
                                 "poke(p);",
                                 "poke_deep(p);",
                                 "copy(p, q);",
                                 "__global int* alias = p; *alias = *q;",
                                 "((__global uchar*)p)[1] = 1;",
                                 "((__global int4*)p)->y = 1;",
                                 "(*(__global int4*)p).xy = 1;",
                                 "atomic_inc(p);",
                                 "atomic_add(&p[1], *q);",
                                 "atomic_cmpxchg(p, 0, 1);",
                                 "atom_max(p, 1);",
                                 "vstore4(vload4(0, q), 0, p);",
                                 "frexp(*f, p);",
                                 "remquo(1.0f, 2.0f, p);",
                                 "lgamma_r(1.0f, p);"}) {
    const Facts facts = facts_of(body);
    EXPECT_FALSE(facts.pure) << body;
    EXPECT_EQ(facts.written, Names{"p"}) << body;
  }
}

TEST(EffectProofs, FollowAPointerThroughEveryDisguise) {
  for (const char* body :
       Bodies{"*(v ? p : q) = 1;",
              "*(v ? q : p) = 1;",
              "*(v, p) = 1;",
              "*next(next(p)) = 1;",
              "q = p; *q = 1;",
              "__global int* a; *(a = p) = 1;",
              "__global int *a = q, *b = q; while (v--) { *a = 1; a = b; b = p; }",
              "__global int* a = q; again: *a = 1; a = p; if (v--) goto again;",
              "__global int* both[] = {q, p}; *both[v] = 1;",
              "__global int* a = q; __global int** b = &a; *b = p; *a = 1;",
              "__global int* a = q; point(&a, p); *a = 1;",
              "Holder h = {p, 1}; *h.pointer = 1;",
              "Holder h, k; h.pointer = p; k = h; poke_held(k);",
              "poke_held((Holder){p, 1});",
              "Holder h; Holder* k = &h; k->pointer = p; *h.pointer = 1;",
              "*(__global int*)(ulong)p = 1;",
              "ulong a = (ulong)p + 4; *(__global int*)a = 1;",
              "*(__global int*)max((ulong)p, 0UL) = 1;",
              "Pun a, b; a.pointer = p; b.bits = a.bits; *b.pointer = 1;",
              "__global void* a = p; *(__global int*)a = 1;",
              "*({ p; }) = 1;",
              "*(p ?: q) = 1;",
              "view.data = p; set(view, 0, 1);",
              "int unused[] = {(*p = 1)};",
              "__builtin_memset(p, 0, 4);",
              "__asm__ volatile(\"\" : : \"r\"(p) : \"memory\");"}) {
    try {
      const Facts facts = facts_of(body);
      EXPECT_FALSE(facts.pure) << body;
      EXPECT_TRUE(lists(facts, "p")) << body;
    } catch (const SourceError& error) {
      // Refusing a compiler's own extension is as safe as seeing through it.
      EXPECT_TRUE(mentions(body, {"__"}) && !mentions(body, {"__global"})) << error.what();
    }
  }
}

TEST(EffectProofs, SeeWritesThroughViewsCastsAndOutputsOfBuiltIns) {
  for (const auto& [body, name] : std::initializer_list<std::pair<const char*, const char*>>{
           {"*(__global int*)c = 1;", "c"},
           {"poke((__global int*)c);", "c"},
           {"set(view, 0, get(grid, 0, 0));", "view"},
           {"set(grid, 0, 0, get(view, 0));", "grid"},
           {"view.data[0] = 1;", "view"},
           {"poke(grid.data);", "grid"},
           {"int_vector_t other = view; set(other, 0, 1);", "view"},
           {"fract(1.5f, f);", "f"},
           {"modf(1.5f, f);", "f"},
           {"sincos(1.5f, f);", "f"},
           {"vstore_half(1.5f, 0, (__global half*)f);", "f"},
           {"atomic_xchg(f, 1.0f);", "f"}}) {
    const Facts facts = facts_of(body);
    EXPECT_FALSE(facts.pure) << body;
    EXPECT_EQ(facts.written, Names{name}) << body;
  }
}

TEST(EffectProofs, ListSeveralWrittenParameters) {
  EXPECT_EQ(facts_of("poke(q); poke(p);").written, (Names{"p", "q"}));
}

TEST(EffectProofs, FindOtherEffectsImpure) {
  for (const char* body : Bodies{"printf(\"%d\", v);", "v = *(volatile __global int*)p;",
                                 "__asm__ volatile(\"\");", "*(__global int*)(ulong)v = 1;"}) {
    EXPECT_FALSE(facts_of(body).pure) << body;
  }
  EXPECT_FALSE(
      Map<int(int)>("int func(int v, volatile __global const int* p) { return *p; }").facts().pure);
}

TEST(EffectProofs, FindEveryWorkItemFunction) {
  for (const char* body :
       Bodies{"v = get_global_id(0);", "v = get_global_size(0);", "v = get_global_offset(0);",
              "v = get_local_id(0);", "v = get_local_size(0);", "v = get_group_id(0);",
              "v = get_num_groups(0);", "v = get_work_dim();", "barrier(CLK_LOCAL_MEM_FENCE);",
              "v = lane();", "v = ID;"}) {
    const Facts facts = facts_of(body);
    EXPECT_TRUE(facts.uses_work_items) << body;
    EXPECT_FALSE(facts.pure) << body;
    EXPECT_EQ(facts.written, Names()) << body;
  }
}

TEST(EffectProofs, CountLocalMemoryAndItsCopies) {
  const Facts facts = Map<int(int)>(R"(
    int func(int v, __local int* room, __global int* from, __global int* to) {
      event_t done = async_work_group_copy(room, from, 1, 0);
      wait_group_events(1, &done);
      done = async_work_group_copy(to, room, 1, 0);
      wait_group_events(1, &done);
      return v;
    })")
                          .facts();
  EXPECT_TRUE(facts.uses_work_items);
  EXPECT_TRUE(lists(facts, "to"));
  EXPECT_FALSE(lists(facts, "from"));
  EXPECT_TRUE(Map<int(int)>("int func(int v, __local int* room) { return *room; }")
                  .facts()
                  .uses_work_items);
}

TEST(EffectProofs, JudgeAFunctionByItsBodyAndNotItsName) {
  EXPECT_TRUE(Map<int(int)>(R"(int set(__global int* p) { return *p; }
                               int func(int v, __global int* p) { return set(p); })")
                  .facts()
                  .pure);
  EXPECT_EQ(Map<int(int)>(R"(int get(__global int* p) { return ++*p; }
                             int func(int v, __global int* p) { return get(p); })")
                .facts()
                .written,
            Names{"p"});
}

}  // namespace
}  // namespace ossicle::test
