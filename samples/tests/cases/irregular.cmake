sample_test(breadth_first CountsTheLevels 0
  "^7 of 11 nodes can be reached from K distance 0: 1 distance 1: 1 distance 2: 3 distance 3: 2 $"
  --from K ../texts/web.txt)
sample_test(breadth_first ListsTheNodes 0 "^2 of 11 nodes can be reached from B 0 B 1 C $"
  --list ../texts/web.txt)
sample_test(breadth_first TakesADeadEnd 0 "^1 of 11 .* distance 0: 1 $" --from A ../texts/web.txt)
sample_test(breadth_first RefusesAnUnknownNode 1 "has no node 'Z'" --from Z ../texts/web.txt)

# The figures come from plain loops in Python.
sample_test(group_by ListsTheBestRegions 0
  "largest +22 +864 +4743420 +9996 +3 +839 +4646256 +9992 +18 +785 +4428308 +9983 $"
  --orders 20000 --customers 3000 --top 3)
sample_test(group_by TakesNoOrders 0 "largest +0 +0 +0 +0 $" --orders 0 --top 1)
