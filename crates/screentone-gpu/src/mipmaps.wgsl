// Makes a mip level from the one before, as `Halving` does on the CPU.
// `Halver` declares the type `Level`, which has the format of the buffer.

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var smaller: Level;

// A texel with no weight changes nothing, even if it is infinite or NaN.
fn blend(a: vec4f, b: vec4f, weight: f32) -> vec4f {
    return select(a * (1. - weight) + b * weight, a, weight == 0.);
}

@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) cell: vec3u) {
    let size = textureDimensions(smaller);
    if any(cell.xy >= size) {
        return;
    }
    // The texel's centre among those of the larger level, as an exact fraction.
    let larger_size = textureDimensions(larger);
    let numerator = (2u * cell.xy + 1u) * larger_size - size;
    let denominator = 2u * size;
    let first = numerator / denominator;
    let second = min(first + 1u, larger_size - 1u);
    let weight = vec2f(numerator % denominator) / vec2f(denominator);

    let lower = blend(textureLoad(larger, first, 0), textureLoad(larger, vec2u(second.x, first.y), 0), weight.x);
    let upper = blend(textureLoad(larger, vec2u(first.x, second.y), 0), textureLoad(larger, second, 0), weight.x);
    textureStore(smaller, cell.xy, blend(lower, upper, weight.y));
}
