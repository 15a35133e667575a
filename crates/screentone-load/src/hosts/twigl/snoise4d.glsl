float snoise4D(vec4 point) {
    const float UNSKEW = 0.13819660;
    vec4 cell = floor(point + dot(point, vec4(0.30901699)));
    vec4 inside = point - cell + dot(cell, vec4(UNSKEW));
    // An axis's rank is how many others lie further along. A tie goes to the earlier axis.
    vec4 rank = vec4(greaterThanEqual(inside.xxxx, inside)) * vec4(0.0, 1.0, 1.0, 1.0)
        + vec4(inside.y > inside.x, 0.0, greaterThanEqual(inside.yy, inside.zw))
        + vec4(greaterThan(inside.zz, inside.xy), 0.0, inside.z >= inside.w)
        + vec4(greaterThan(inside.www, inside.xyz), 0.0);
    float sum = 0.0;
    for (float corner = 0.0; corner < 5.0; corner++) {
        vec4 steps = vec4(lessThan(rank, vec4(corner)));
        vec4 lattice = cell + steps;
        float hash = screentone_hash(screentone_hash(0.0, lattice.w), lattice.z);
        hash = screentone_hash(screentone_hash(hash, lattice.y), lattice.x);
        // The gradients are points of a cube, in sevenths, folded round a cross-polytope. The paper takes the
        // hash's digits with reciprocals, whose rounding makes some one less.
        vec3 digits = floor(7.0 * fract(hash * (1.0 / vec3(294.0, 49.0, 7.0))));
        vec3 grid = digits / 7.0 - 1.0;
        float height = 1.5 + grid.x + grid.y + grid.z;
        vec4 gradient = vec4(height < 0.0 ? grid + 1.0 : grid, height);
        sum += screentone_share(gradient, inside - steps + corner * UNSKEW, 0.6);
    }
    return 49.0 * sum;
}
