//! One set of vector operations for `f32` and `f64`, so that each kernel is written once.

use pulp::Simd;

/// Vectors of this scalar type. It cannot be named outside the crate, which seals `Float`.
#[allow(unreachable_pub, missing_docs, reason = "a supertrait of the public `Float`")]
pub trait Lanes: Sized {
    type Vector<S: Simd>: bytemuck::Pod;

    /// Carries an index in a lane's bits. Such a lane may be selected, but not computed with.
    fn from_index(index: usize) -> Self;
    fn to_index(self) -> usize;

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    fn plus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn minus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn times<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;

    fn smaller<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn larger<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;

    /// `sum + a * b`, fused where the processor can.
    fn add_product<S: Simd>(
        simd: S,
        sum: Self::Vector<S>,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
    ) -> Self::Vector<S>;

    /// `yes` in the lanes where `a < b`, and `no` in the others.
    fn if_less<S: Simd>(
        simd: S,
        a_b: [Self::Vector<S>; 2],
        yes: Self::Vector<S>,
        no: Self::Vector<S>,
    ) -> Self::Vector<S>;

    /// `value` in the lanes where `cell` is not NaN, and 0 in the others.
    fn if_present<S: Simd>(
        simd: S,
        cell: Self::Vector<S>,
        value: Self::Vector<S>,
    ) -> Self::Vector<S>;
}

macro_rules! lanes {
    (
        $float:ty, $bits:ty, $vector:ident,
        $splat:ident, $mul_add:ident, $less:ident, $equal:ident, $select:ident,
        $($name:ident = $operation:ident),+
    ) => {
        impl Lanes for $float {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn from_index(index: usize) -> Self {
                Self::from_bits(index as $bits)
            }
            #[inline(always)]
            fn to_index(self) -> usize {
                self.to_bits() as usize
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }
            $(
                #[inline(always)]
                fn $name<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                    simd.$operation(a, b)
                }
            )+
            #[inline(always)]
            fn add_product<S: Simd>(
                simd: S,
                sum: S::$vector,
                a: S::$vector,
                b: S::$vector,
            ) -> S::$vector {
                simd.$mul_add(a, b, sum)
            }
            #[inline(always)]
            fn if_less<S: Simd>(
                simd: S,
                [a, b]: [S::$vector; 2],
                yes: S::$vector,
                no: S::$vector,
            ) -> S::$vector {
                simd.$select(simd.$less(a, b), yes, no)
            }
            #[inline(always)]
            fn if_present<S: Simd>(simd: S, cell: S::$vector, value: S::$vector) -> S::$vector {
                simd.$select(simd.$equal(cell, cell), value, simd.$splat(0.0))
            }
        }
    };
}

lanes! {
    f32, u32, f32s,
    splat_f32s, mul_add_e_f32s, less_than_f32s, equal_f32s, select_f32s,
    plus = add_f32s, minus = sub_f32s, times = mul_f32s,
    smaller = min_f32s, larger = max_f32s
}

lanes! {
    f64, u64, f64s,
    splat_f64s, mul_add_e_f64s, less_than_f64s, equal_f64s, select_f64s,
    plus = add_f64s, minus = sub_f64s, times = mul_f64s,
    smaller = min_f64s, larger = max_f64s
}

/// One column of a panel: two vectors of rows.
pub(super) type Pair<T, S> = [<T as Lanes>::Vector<S>; 2];
