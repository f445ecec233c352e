int odd(int k) { return 2 * k + 1; }
