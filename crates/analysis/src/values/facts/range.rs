//! The interval that an integer lies in.

use optsim_ir::{Attr, AttrKind, BinaryOp, Context, Flags, Int, IntPredicate, Intrinsic, KnownAttachment, Value};

use super::{Binary, Facts};
use crate::fold::integer::{is_signed, mask, sign_bit, swapped};

/// A run of consecutive integers, which may wrap around. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    width: u32,
    first: u128,
    /// How far the last member lies beyond the first.
    span: u128,
}

impl Range {
    /// From `first` up to and including `last`.
    pub(crate) fn between(width: u32, first: u128, last: u128) -> Self {
        Self { width, first: first & mask(width), span: last.wrapping_sub(first) & mask(width) }
    }

    pub(crate) fn full(width: u32) -> Self {
        Self::between(width, 0, u128::MAX)
    }

    /// From `start` up to just before `end`, as attributes and metadata write it.
    fn half_open(start: Int, end: Int) -> Self {
        Self::between(start.bits(), start.unsigned(), end.unsigned().wrapping_sub(1))
    }

    fn of_attribute(context: &Context, attribute: Attr) -> Option<Self> {
        let Attr::Range(start, end) = attribute else { return None };
        Some(Self::half_open(context.as_int(start)?, context.as_int(end)?))
    }

    /// The values `x` for which `x predicate bound` holds, if there are any.
    pub(crate) fn satisfying(predicate: IntPredicate, bound: Int) -> Option<Self> {
        use IntPredicate::*;
        let (width, value) = (bound.bits(), bound.unsigned());
        let least = if is_signed(predicate) { sign_bit(width) } else { 0 };
        let up_to = Self::between(width, least, value);
        let from = Self::between(width, value, least.wrapping_sub(1));
        match predicate {
            Eq => Some(Self::between(width, value, value)),
            Ne => Self::between(width, value, value).complement(),
            Ule | Sle => Some(up_to),
            Uge | Sge => Some(from),
            Ugt | Sgt => up_to.complement(),
            Ult | Slt => from.complement(),
        }
    }

    pub(crate) fn width(self) -> u32 {
        self.width
    }

    pub(crate) fn is_full(self) -> bool {
        self.span == mask(self.width)
    }

    fn last(self) -> u128 {
        self.first.wrapping_add(self.span) & mask(self.width)
    }

    pub(crate) fn complement(self) -> Option<Self> {
        (!self.is_full()).then(|| Self::between(self.width, self.last().wrapping_add(1), self.first.wrapping_sub(1)))
    }

    pub(crate) fn shifted(self, by: u128) -> Self {
        Self { first: self.first.wrapping_add(by) & mask(self.width), ..self }
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        let start = other.first.wrapping_sub(self.first) & mask(self.width);
        self.is_full() || start.checked_add(other.span).is_some_and(|end| end <= self.span)
    }

    pub(crate) fn is_disjoint(self, other: Self) -> bool {
        self.complement().is_some_and(|outside| outside.contains(other))
    }

    /// The least and the greatest member.
    pub(crate) fn unsigned_bounds(self) -> (u128, u128) {
        if self.first <= self.last() { (self.first, self.last()) } else { (0, mask(self.width)) }
    }

    /// The shortest range that holds both.
    fn union(self, other: Self) -> Self {
        let joined = [(self, other), (other, self)].map(|(a, b)| Self::between(self.width, a.first, b.last()));
        let covers = [self, other].into_iter().chain(joined).filter(|it| it.contains(self) && it.contains(other));
        covers.min_by_key(|it| it.span).unwrap_or(Self::full(self.width))
    }

    /// The shortest range that holds all that is in both.
    fn intersection(self, other: Self) -> Self {
        let meets = [(self, other), (other, self)].map(|(a, b)| Self::between(self.width, a.first, b.last()));
        match meets.map(|it| self.contains(it) && other.contains(it)) {
            [true, false] => meets[0],
            [false, true] => meets[1],
            _ => std::cmp::min_by_key(self, other, |it| it.span),
        }
    }

    /// The outcome of `x predicate bound`, if it is the same for all members.
    pub(crate) fn decides(self, predicate: IntPredicate, bound: Int) -> Option<bool> {
        match Self::satisfying(predicate, bound) {
            Some(region) if region.contains(self) => Some(true),
            Some(region) if !region.is_disjoint(self) => None,
            _ => Some(false),
        }
    }

    /// The outcome of comparing any member with any member of `other`, if it is always the same.
    pub(crate) fn decides_against(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        if matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
            return self.is_disjoint(other).then_some(predicate == IntPredicate::Ne);
        }
        let [one, other] = [predicate, swapped(predicate)].map(|end| self.decides(predicate, other.loosest_bound(end)));
        one.filter(|_| one == other)
    }

    /// The member `bound` for which most values satisfy the ordering `x predicate bound`.
    pub(crate) fn loosest_bound(self, predicate: IntPredicate) -> Int {
        use IntPredicate::*;
        let bias = if is_signed(predicate) { sign_bit(self.width) } else { 0 };
        let (least, most) = self.shifted(bias).unsigned_bounds();
        Int::new(self.width, bias ^ if matches!(predicate, Ult | Ule | Slt | Sle) { most } else { least })
    }
}

/// The `range` attribute of a value that has both of these, if they are such attributes.
pub fn intersect_ranges(context: &Context, a: Attr, b: Attr) -> Option<Attr> {
    let (a, b) = (Range::of_attribute(context, a)?, Range::of_attribute(context, b)?);
    let both = (!a.is_disjoint(b)).then(|| a.intersection(b));
    let bounds = both.map_or([0, 0], |both| [both.first, both.last().wrapping_add(1)]);
    let [start, end] = bounds.map(|bound| context.intern_int(Int::new(a.width, bound)));
    Some(Attr::Range(start, end))
}

impl Facts<'_> {
    /// What a `range` attribute or `!range` says.
    pub(crate) fn declared_range(self, value: Value) -> Option<Range> {
        let module = self.module;
        if let Some(node) = value.as_inst().and_then(|inst| self.body.attachment(inst, KnownAttachment::Range)) {
            let mut bounds = module.md_operands(node).filter_map(|bound| module.as_int(bound.as_const()?));
            return std::iter::from_fn(|| Some(Range::half_open(bounds.next()?, bounds.next()?))).reduce(Range::union);
        }
        self.attributes(value, AttrKind::Range)
            .filter_map(|it| Range::of_attribute(module, it))
            .reduce(Range::intersection)
    }

    /// The range of an integer. Where two ranges would be right, `signed` picks the one for a signed comparison.
    pub(crate) fn range(self, value: Value, signed: bool) -> Option<Range> {
        let width = self.width(value)?;
        if let Some(int) = self.int(value) {
            return Some(Range::between(width, int.unsigned(), int.unsigned()));
        }
        let computed = if let Some(binary) = self.any_binary(value) {
            self.range_of_binary(binary, width, signed)
        } else if let Some((select, deeper)) = self.select(value).zip(self.deeper()) {
            Some(deeper.range(select.if_true, signed)?.union(deeper.range(select.if_false, signed)?))
        } else {
            self.intrinsic(value).and_then(|(intrinsic, args)| self.range_of_intrinsic(intrinsic, args, width))
        };
        Some([computed, self.declared_range(value)].into_iter().flatten().fold(Range::full(width), Range::intersection))
    }

    /// The range that a constant operand confines a result to.
    fn range_of_binary(self, binary: Binary, width: u32, signed: bool) -> Option<Range> {
        use BinaryOp::*;
        let (all, least, most) = (mask(width), sign_bit(width), sign_bit(width) - 1);
        let unsigned_only = binary.has(Flags::NUW) && !(signed && binary.has(Flags::NSW));
        let (first, last) = if let Some(right) = self.int(binary.right) {
            let c = right.unsigned();
            match binary.op {
                Add if unsigned_only => (c, all),
                Add if binary.has(Flags::NSW) && right.signed() < 0 => (least, most.wrapping_add(c)),
                Add if binary.has(Flags::NSW) => (least.wrapping_add(c), most),
                And => (0, c),
                Or => (c, all),
                Shl if c < width.into() => (0, all << c),
                LShr if c < width.into() => (0, all >> c),
                AShr if c < width.into() => (!(most >> c), most >> c),
                UDiv => (0, all.checked_div(c)?),
                SDiv if right.signed() > 1 => ((least / c).wrapping_neg(), most / c),
                URem => (0, c.checked_sub(1)?),
                SRem => {
                    let limit = right.signed().unsigned_abs().checked_sub(1)?;
                    (limit.wrapping_neg(), limit)
                }
                _ => return None,
            }
        } else {
            let left = self.int(binary.left)?;
            let c = left.unsigned();
            match binary.op {
                Sub if unsigned_only => (0, c),
                Sub if binary.has(Flags::NSW) && left.signed() < 0 => (least, c.wrapping_sub(least)),
                Sub if binary.has(Flags::NSW) => (c.wrapping_sub(most), most),
                Shl if c != 0 && binary.has(Flags::NUW) => (c, c << (c.leading_zeros() - (128 - width))),
                Shl if left.signed() > 0 && binary.has(Flags::NSW) => (c, c << (c.leading_zeros() - (129 - width))),
                Shl if left.signed() < 0 && binary.has(Flags::NSW) => {
                    (c << ((c << (128 - width)).leading_ones() - 1), c)
                }
                SDiv if c != least => (left.signed().unsigned_abs().wrapping_neg(), left.signed().unsigned_abs()),
                Shl => (c & 1, !mask(width - c.count_ones())),
                LShr | UDiv | URem => (0, c),
                AShr | SRem if left.signed() >= 0 => (0, c),
                _ => return None,
            }
        };
        Some(Range::between(width, first, last))
    }

    fn range_of_intrinsic(self, intrinsic: Intrinsic, args: &[Value], width: u32) -> Option<Range> {
        use Intrinsic::*;
        let bound = || args.iter().find_map(|arg| self.int(*arg)).map(Int::unsigned);
        let flagged = || u128::from(args.get(1).is_some_and(|flag| self.is_one(*flag)));
        let (first, last) = match intrinsic {
            Ctpop => (0, width.into()),
            Ctlz | Cttz => (0, u128::from(width) - flagged()),
            Abs => (0, sign_bit(width) - flagged()),
            Umin => (0, bound()?),
            Umax | UaddSat => (bound()?, mask(width)),
            Smin => (sign_bit(width), bound()?),
            Smax => (bound()?, sign_bit(width) - 1),
            UsubSat if let Some(from) = self.int(*args.first()?) => (0, from.unsigned()),
            UsubSat => (0, mask(width) - bound()?),
            _ => return None,
        };
        Some(Range::between(width, first, last))
    }
}
