//! Huffman codes, as deflate defines them.

/// The bits that stand for a symbol, in the order that they are written.
#[derive(Clone, Copy, Default)]
pub struct Code {
    pub bits: u16,
    pub length: u8,
}

/// Returns a complete code in which each symbol that is counted has at most `limit` bits, and the rest have none.
pub fn codes<const N: usize>(counts: &[u32; N], limit: u8) -> [Code; N] {
    let mut leaves: Vec<(u32, usize)> =
        counts.iter().copied().zip(0..).filter(|&(count, _)| count > 0).collect();
    // A code of one symbol is not complete, and some readers refuse that.
    let unused = (0..N).filter(|&symbol| counts[symbol] == 0).map(|symbol| (1, symbol));
    leaves.extend(unused.take(2usize.saturating_sub(leaves.len())));
    leaves.sort_unstable();

    // Raising the rarest symbols' counts makes the tree shallower, and costs little because they are rare.
    let mut floor = (counts.iter().sum::<u32>() >> limit) + 1;
    let depths = loop {
        let depths = depths(leaves.iter().map(|&(count, _)| count.max(floor)).collect());
        if depths.iter().all(|&depth| depth <= limit) {
            break depths;
        }
        floor *= 2;
    };

    let mut codes = [Code::default(); N];
    let mut of_length = [0u16; 16];
    for (&(_, symbol), length) in leaves.iter().zip(depths) {
        codes[symbol].length = length;
        of_length[usize::from(length)] += 1;
    }
    // Codes count up, the shorter ones first, and in the order of their symbols within a length.
    let mut next = [0u16; 16];
    for length in 1..16 {
        next[length] = (next[length - 1] + of_length[length - 1]) << 1;
    }
    for code in codes.iter_mut().filter(|code| code.length > 0) {
        let next = &mut next[usize::from(code.length)];
        code.bits = next.reverse_bits() >> (16 - code.length);
        *next += 1;
    }
    codes
}

/// Returns the depth of each leaf in Huffman's tree, given two or more weights in rising order. The nodes that join
/// them are made in rising order too, so the lightest is always at the head of one of the two lists.
fn depths(mut weights: Vec<u32>) -> Vec<u8> {
    let leaves = weights.len();
    let root = 2 * leaves - 2;
    let mut parents = vec![0; root];
    let mut next_leaf = 0;
    let mut next_node = leaves;
    for node in leaves..=root {
        let mut weight = 0;
        for _ in 0..2 {
            let is_leaf =
                next_leaf < leaves && (next_node == node || weights[next_leaf] <= weights[next_node]);
            let lightest = if is_leaf { &mut next_leaf } else { &mut next_node };
            weight += weights[*lightest];
            parents[*lightest] = node;
            *lightest += 1;
        }
        weights.push(weight);
    }
    let mut depths = vec![0; root + 1];
    for node in (0..root).rev() {
        depths[node] = depths[parents[node]] + 1;
    }
    depths.truncate(leaves);
    depths
}
