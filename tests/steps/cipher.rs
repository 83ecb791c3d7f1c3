use spillway::io::cipher::{Cipher, fresh_iv};

fn encrypted(key: &[u8], iv: &[u8; 16], position: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    Cipher::new(key, iv, position).unwrap().apply(&mut bytes);
    bytes
}

/// FIPS 197, appendix C: the key stream's first block is the counter, encrypted.
#[test]
fn each_key_size_gives_the_standards_block() {
    let key: Vec<u8> = (0..32).collect();
    let counter = 0x0011_2233_4455_6677_8899_aabb_ccdd_eeff_u128.to_be_bytes();
    for (len, block) in [
        (16, 0x69c4_e0d8_6a7b_0430_d8cd_b780_70b4_c55a_u128),
        (24, 0xdda9_7ca4_864c_dfe0_6eaf_70a0_ec0d_7191),
        (32, 0x8ea2_b7ca_5167_45bf_eafc_4990_4b49_6089),
    ] {
        assert_eq!(encrypted(&key[..len], &counter, 0, 16), block.to_be_bytes());
    }
}

#[test]
fn the_key_stream_goes_by_the_position_even_where_the_counter_carries() {
    for iv in [[0; 16], (u128::from(u64::MAX) - 1).to_be_bytes(), [0xff; 16]] {
        let whole = encrypted(&[7; 16], &iv, 0, 200);
        for position in [1, 15, 16, 24, 131] {
            assert_eq!(
                encrypted(&[7; 16], &iv, position as u64, 200 - position),
                whole[position..]
            );
        }
    }
}

#[test]
fn a_key_of_another_size_is_refused_and_no_iv_repeats() {
    assert!(
        Cipher::new(&[0; 20], &[0; 16], 0)
            .is_err_and(|error| error.to_string().contains("160 bits"))
    );
    assert_ne!(fresh_iv().unwrap(), fresh_iv().unwrap());
}
