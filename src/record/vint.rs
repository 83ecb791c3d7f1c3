//! Hadoop's variable-length integers.

pub const MAX_LEN: usize = 9;

/// The length of the integer that starts with this byte.
#[inline]
pub fn len(first: u8) -> usize {
    match first as i8 {
        -112.. => 1,
        marker @ -120.. => (-111 - marker) as usize,
        marker => (-119 - marker) as usize,
    }
}

/// The value and its length, or `None` if `bytes` ends within it.
#[inline]
pub fn read(bytes: &[u8]) -> Option<(i64, usize)> {
    let first = *bytes.first()?;
    let len = len(first);
    if len == 1 {
        return Some((i64::from(first as i8), 1));
    }
    let bits = bytes.get(1..len)?.iter().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
    Some((if (first as i8) < -120 { !bits } else { bits }, len))
}

/// Returns the number of bytes written.
#[inline]
pub fn write(out: &mut [u8], value: i64) -> usize {
    if (-112..=127).contains(&value) {
        out[0] = value as u8;
        return 1;
    }
    let (bits, marker) = if value < 0 { (!value, -120) } else { (value, -112) };
    let len = 8 - bits.leading_zeros() as usize / 8;
    out[0] = (marker - len as i8) as u8;
    for (index, byte) in out[1..=len].iter_mut().rev().enumerate() {
        *byte = (bits >> (8 * index)) as u8;
    }
    len + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_hadoops_bytes() {
        let mut out = [0; MAX_LEN];
        for (value, bytes) in [(127, &[0x7f][..]), (128, &[0x8f, 0x80]), (-113, &[0x87, 0x70])] {
            let len = write(&mut out, value);
            assert_eq!(&out[..len], bytes);
        }
    }

    #[test]
    fn round_trips_around_every_power_of_two_and_notices_truncation() {
        let mut out = [0; MAX_LEN];
        for power in (0..64).map(|shift| 1i64 << shift) {
            for value in [power, power.wrapping_sub(1), !power, power.wrapping_neg()] {
                let len = write(&mut out, value);
                assert_eq!(read(&out), Some((value, len)));
                assert_eq!(read(&out[..len - 1]), None);
            }
        }
    }
}
