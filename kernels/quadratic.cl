// One step of z^2 + c.

INLINE void take_step(reals* x, reals* y, reals cx, reals cy) {
  const reals next_x = fused(*x, *x, fused(-*y, *y, cx));
  *y = twice_product_plus(*x, *y, cy);
  *x = next_x;
}
