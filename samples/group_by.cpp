// A join and a group-by on two generated tables:
//
//   select region, count(*), sum(cents), max(cents)
//   from orders join customers on orders.customer = customers.id
//   where cents >= :least group by region order by sum(cents) desc limit :top

#include <cinttypes>
#include <cstdio>

#include <ossicle/ossicle.hpp>
#include <ossicle/rearrange.hpp>

#include "common/command_line.hpp"

using namespace ossicle;

struct Sales {
  std::int64_t orders, cents, largest;
};
OSSICLE_STRUCT(Sales, orders, cents, largest)

const Filter<uint> at_least{"bool func(uint cents, ulong least) { return cents >= least; }"};
const Sort<uint> ascending;
const Map<Sales(uint)> one_order{"Sales func(uint cents) { return (Sales){1, cents, cents}; }"};
const Reduce<Sales(Sales)> together{R"(
  Sales func(Sales a, Sales b) {
    return (Sales){a.orders + b.orders, a.cents + b.cents, max(a.largest, b.largest)};
  })",
                                    Sales{}};
const Sort<Sales> by_revenue{"bool func(Sales a, Sales b) { return a.cents > b.cents; }"};

struct Customers {
  Vector<uint> ids, regions;
};
struct Orders {
  Vector<uint> customers, cents;
};

Vector<Sales> sales_by_region(const Orders& orders, const Customers& customers, std::size_t least,
                              std::size_t regions) {
  const auto [large, their_buyers] = at_least.by_key(orders.cents, orders.customers, least);
  const auto [buyers, cents] = ascending.by_key(their_buyers, large);
  const auto [ids, homes] = ascending.by_key(customers.ids, customers.regions);
  const auto [order, customer] = ascending.join(buyers, ids);
  return together.by_index(gather(homes, customer), one_order(gather(cents, order)), regions);
}

const Map<uint(Index)> draw{R"(
  uint func(Index i, uint column, ulong limit) {
    ulong bits = (4 * i + column + 1) * 0x9E3779B97F4A7C15ul;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93ul;
    return (bits >> 32) % limit;
  })"};

void sample(int argc, char** argv) {
  std::size_t order_count = 1'000'000, customer_count = 50'000, regions = 25, least = 1000, top = 5;
  samples::parse(
      argc, argv,
      "Joins random orders with their customers, and lists the regions with the most revenue.\n"
      "Customers' ids are drawn too, so an order may match none or several.",
      {{"--orders", order_count, "rows of the first table", 0},
       {"--customers", customer_count, "rows of the second"},
       {"--regions", regions, "groups"},
       {"--least", least, "cents, below which an order is left out", 0},
       {"--top", top, "regions to list"}});
  const Customers customers{draw(indices(customer_count), 0, customer_count),
                            draw(indices(customer_count), 1, regions)};
  const Orders orders{draw(indices(order_count), 2, customer_count),
                      draw(indices(order_count), 3, 10'000)};

  const auto [sales, names] = by_revenue.top_by_key(
      sales_by_region(orders, customers, least, regions), indices(regions), top);
  std::printf("region     orders          cents  largest\n");
  for (std::size_t k = 0; k < sales.size(); ++k) {
    std::printf("%6" PRId64 " %10" PRId64 " %14" PRId64 " %8" PRId64 "\n", names[k],
                sales[k].orders, sales[k].cents, sales[k].largest);
  }
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
