// Products modulo 2^255 - 19, unrolled. See field.ts for the limbs. `f7x19` is limb 7 of f, times 19.
// A column that passes 2^255 wraps with a factor of 19, and two odd limbs meet with a factor of 2.
// With limbs up to j and k times their width, a column stays below j*k*2^59. So j*k may be 16; the curve needs 9.

const LOW25 = 0x1ffffff, LOW26 = 0x3ffffff;

/**
 * h = f*g, carried. The result may overwrite an input. Karatsuba's step makes it three products of five limbs: the even
 * limbs, the odd ones, and their sums. Each `w` is a `g` times 19.
 */
export function mul(h: usize, f: usize, g: usize): void {
  const fEven0 = i64(load<i32>(f, 0)),
    fEven1 = i64(load<i32>(f, 8)),
    fEven2 = i64(load<i32>(f, 16)),
    fEven3 = i64(load<i32>(f, 24)),
    fEven4 = i64(load<i32>(f, 32));
  const gEven0 = i64(load<i32>(g, 0)),
    gEven1 = i64(load<i32>(g, 8)),
    gEven2 = i64(load<i32>(g, 16)),
    gEven3 = i64(load<i32>(g, 24)),
    gEven4 = i64(load<i32>(g, 32));
  const wEven1 = gEven1 * 19, wEven2 = gEven2 * 19, wEven3 = gEven3 * 19, wEven4 = gEven4 * 19;
  const even0 = fEven0 * gEven0 + fEven1 * wEven4 + fEven2 * wEven3 + fEven3 * wEven2 + fEven4 * wEven1;
  const even1 = fEven0 * gEven1 + fEven1 * gEven0 + fEven2 * wEven4 + fEven3 * wEven3 + fEven4 * wEven2;
  const even2 = fEven0 * gEven2 + fEven1 * gEven1 + fEven2 * gEven0 + fEven3 * wEven4 + fEven4 * wEven3;
  const even3 = fEven0 * gEven3 + fEven1 * gEven2 + fEven2 * gEven1 + fEven3 * gEven0 + fEven4 * wEven4;
  const even4 = fEven0 * gEven4 + fEven1 * gEven3 + fEven2 * gEven2 + fEven3 * gEven1 + fEven4 * gEven0;
  const fOdd0 = i64(load<i32>(f, 4)),
    fOdd1 = i64(load<i32>(f, 12)),
    fOdd2 = i64(load<i32>(f, 20)),
    fOdd3 = i64(load<i32>(f, 28)),
    fOdd4 = i64(load<i32>(f, 36));
  const gOdd0 = i64(load<i32>(g, 4)),
    gOdd1 = i64(load<i32>(g, 12)),
    gOdd2 = i64(load<i32>(g, 20)),
    gOdd3 = i64(load<i32>(g, 28)),
    gOdd4 = i64(load<i32>(g, 36));
  const wOdd1 = gOdd1 * 19, wOdd2 = gOdd2 * 19, wOdd3 = gOdd3 * 19, wOdd4 = gOdd4 * 19;
  const odd0 = fOdd0 * gOdd0 + fOdd1 * wOdd4 + fOdd2 * wOdd3 + fOdd3 * wOdd2 + fOdd4 * wOdd1;
  const odd1 = fOdd0 * gOdd1 + fOdd1 * gOdd0 + fOdd2 * wOdd4 + fOdd3 * wOdd3 + fOdd4 * wOdd2;
  const odd2 = fOdd0 * gOdd2 + fOdd1 * gOdd1 + fOdd2 * gOdd0 + fOdd3 * wOdd4 + fOdd4 * wOdd3;
  const odd3 = fOdd0 * gOdd3 + fOdd1 * gOdd2 + fOdd2 * gOdd1 + fOdd3 * gOdd0 + fOdd4 * wOdd4;
  const odd4 = fOdd0 * gOdd4 + fOdd1 * gOdd3 + fOdd2 * gOdd2 + fOdd3 * gOdd1 + fOdd4 * gOdd0;
  const fBoth0 = fEven0 + fOdd0,
    fBoth1 = fEven1 + fOdd1,
    fBoth2 = fEven2 + fOdd2,
    fBoth3 = fEven3 + fOdd3,
    fBoth4 = fEven4 + fOdd4;
  const gBoth0 = gEven0 + gOdd0,
    gBoth1 = gEven1 + gOdd1,
    gBoth2 = gEven2 + gOdd2,
    gBoth3 = gEven3 + gOdd3,
    gBoth4 = gEven4 + gOdd4;
  const wBoth1 = gBoth1 * 19, wBoth2 = gBoth2 * 19, wBoth3 = gBoth3 * 19, wBoth4 = gBoth4 * 19;
  const both0 = fBoth0 * gBoth0 + fBoth1 * wBoth4 + fBoth2 * wBoth3 + fBoth3 * wBoth2 + fBoth4 * wBoth1;
  const both1 = fBoth0 * gBoth1 + fBoth1 * gBoth0 + fBoth2 * wBoth4 + fBoth3 * wBoth3 + fBoth4 * wBoth2;
  const both2 = fBoth0 * gBoth2 + fBoth1 * gBoth1 + fBoth2 * gBoth0 + fBoth3 * wBoth4 + fBoth4 * wBoth3;
  const both3 = fBoth0 * gBoth3 + fBoth1 * gBoth2 + fBoth2 * gBoth1 + fBoth3 * gBoth0 + fBoth4 * wBoth4;
  const both4 = fBoth0 * gBoth4 + fBoth1 * gBoth3 + fBoth2 * gBoth2 + fBoth3 * gBoth1 + fBoth4 * gBoth0;
  const h0 = even0 + odd4 * 38;
  const h1 = both0 - even0 - odd0 + (h0 >> 26);
  const h2 = even1 + odd0 * 2 + (h1 >> 25);
  store<i32>(h, i32(h2) & LOW26, 8);
  const h3 = both1 - even1 - odd1 + (h2 >> 26);
  store<i32>(h, i32(h3) & LOW25, 12);
  const h4 = even2 + odd1 * 2 + (h3 >> 25);
  store<i32>(h, i32(h4) & LOW26, 16);
  const h5 = both2 - even2 - odd2 + (h4 >> 26);
  store<i32>(h, i32(h5) & LOW25, 20);
  const h6 = even3 + odd2 * 2 + (h5 >> 25);
  store<i32>(h, i32(h6) & LOW26, 24);
  const h7 = both3 - even3 - odd3 + (h6 >> 26);
  store<i32>(h, i32(h7) & LOW25, 28);
  const h8 = even4 + odd3 * 2 + (h7 >> 25);
  store<i32>(h, i32(h8) & LOW26, 32);
  const h9 = both4 - even4 - odd4 + (h8 >> 26);
  store<i32>(h, i32(h9) & LOW25, 36);
  const wrapped = (h0 & LOW26) + (h9 >> 25) * 19;
  store<i32>(h, i32(wrapped) & LOW26);
  store<i32>(h, (i32(h1) & LOW25) + i32(wrapped >> 26), 4);
}

/** h = f*f, carried. */
export function square(h: usize, f: usize): void {
  const f0 = i64(load<i32>(f, 0)),
    f1 = i64(load<i32>(f, 4)),
    f2 = i64(load<i32>(f, 8)),
    f3 = i64(load<i32>(f, 12)),
    f4 = i64(load<i32>(f, 16));
  const f5 = i64(load<i32>(f, 20)),
    f6 = i64(load<i32>(f, 24)),
    f7 = i64(load<i32>(f, 28)),
    f8 = i64(load<i32>(f, 32)),
    f9 = i64(load<i32>(f, 36));
  const f0x2 = f0 * 2, f1x2 = f1 * 2, f2x2 = f2 * 2, f3x2 = f3 * 2, f4x2 = f4 * 2;
  const f5x2 = f5 * 2, f6x2 = f6 * 2, f7x2 = f7 * 2, f8x2 = f8 * 2;
  const f6x19 = f6 * 19, f7x19 = f7 * 19, f8x19 = f8 * 19, f9x19 = f9 * 19;
  const f5x38 = f5 * 38, f7x38 = f7 * 38, f9x38 = f9 * 38;
  const h0 = f0 * f0 + f1x2 * f9x38 + f2x2 * f8x19 + f3x2 * f7x38 + f4x2 * f6x19 + f5 * f5x38;
  const h1 = f0x2 * f1 + f2x2 * f9x19 + f3x2 * f8x19 + f4x2 * f7x19 + f5x2 * f6x19 + (h0 >> 26);
  const h2 = f0x2 * f2 + f1 * f1x2 + f3x2 * f9x38 + f4x2 * f8x19 + f5x2 * f7x38 + f6 * f6x19 + (h1 >> 25);
  store<i32>(h, i32(h2) & LOW26, 8);
  const h3 = f0x2 * f3 + f1x2 * f2 + f4x2 * f9x19 + f5x2 * f8x19 + f6x2 * f7x19 + (h2 >> 26);
  store<i32>(h, i32(h3) & LOW25, 12);
  const h4 = f0x2 * f4 + f1x2 * f3x2 + f2 * f2 + f5x2 * f9x38 + f6x2 * f8x19 + f7 * f7x38 + (h3 >> 25);
  store<i32>(h, i32(h4) & LOW26, 16);
  const h5 = f0x2 * f5 + f1x2 * f4 + f2x2 * f3 + f6x2 * f9x19 + f7x2 * f8x19 + (h4 >> 26);
  store<i32>(h, i32(h5) & LOW25, 20);
  const h6 = f0x2 * f6 + f1x2 * f5x2 + f2x2 * f4 + f3 * f3x2 + f7x2 * f9x38 + f8 * f8x19 + (h5 >> 25);
  store<i32>(h, i32(h6) & LOW26, 24);
  const h7 = f0x2 * f7 + f1x2 * f6 + f2x2 * f5 + f3x2 * f4 + f8x2 * f9x19 + (h6 >> 26);
  store<i32>(h, i32(h7) & LOW25, 28);
  const h8 = f0x2 * f8 + f1x2 * f7x2 + f2x2 * f6 + f3x2 * f5x2 + f4 * f4 + f9 * f9x38 + (h7 >> 25);
  store<i32>(h, i32(h8) & LOW26, 32);
  const h9 = f0x2 * f9 + f1x2 * f8 + f2x2 * f7 + f3x2 * f6 + f4x2 * f5 + (h8 >> 26);
  store<i32>(h, i32(h9) & LOW25, 36);
  const wrapped = (h0 & LOW26) + (h9 >> 25) * 19;
  store<i32>(h, i32(wrapped) & LOW26);
  store<i32>(h, (i32(h1) & LOW25) + i32(wrapped >> 26), 4);
}
