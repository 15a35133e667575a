//! Mip levels.

use screentone_ir::{Halving, Shape, Texels, Texture};

#[test]
fn bytes_are_halved_as_their_floats_are_at_any_size() {
    let mut rng = fastrand::Rng::with_seed(5);
    for (shape, size) in [(Shape::Flat, [48, 20, 1]), (Shape::Cube, [6, 6, 6]), (Shape::Volume, [4, 4, 4])] {
        let texels = (0..size.iter().product()).map(|_| rng.u32(..).to_le_bytes()).collect();
        let first = Texture::shaped(shape, size, Texels::Rgba8(texels)).unwrap();
        let levels: Vec<Texture> = [first.clone()].into_iter().chain(first.smaller_levels()).collect();
        assert!(levels.iter().map(Texture::size).eq(Halving::sizes(shape, size)));
        for [level, next] in levels.array_windows() {
            let Texels::Rgba8(texels) = level.texels() else { panic!("a level keeps its type") };
            let halving = Halving::new(shape, level.size()).unwrap();
            let means = halving.texels(texels, |mean| (mean + 0.5) as u8).collect();
            assert_eq!(next.texels(), &Texels::Rgba8(means), "{:?}", level.size());
        }
    }
}

#[test]
fn a_sliver_of_a_volume_with_too_many_rows_is_refused() {
    let sliver = |depth: u32| {
        Texture::shaped(Shape::Volume, [1, 4096, depth], Texels::Alpha8(vec![0; 4096 * depth as usize]))
    };
    assert!(sliver(4096).is_some() && sliver(4097).is_none());
}
