float snoise3D(vec3 point) {
    vec3 cell = floor(point + dot(point, vec3(1.0 / 3.0)));
    vec3 inside = point - cell + dot(cell, vec3(1.0 / 6.0));
    // An axis's rank is how many others lie further along. A tie goes to the earlier axis.
    vec3 beaten = vec3(lessThan(inside.xxy, inside.yzz));
    vec3 rank = vec3(beaten.x + beaten.y, 1.0 - beaten.x + beaten.z, 2.0 - beaten.y - beaten.z);
    float sum = 0.0;
    for (float corner = 0.0; corner < 4.0; corner++) {
        vec3 steps = vec3(lessThan(rank, vec3(corner)));
        vec3 lattice = cell + steps;
        float hash = screentone_hash(screentone_hash(screentone_hash(0.0, lattice.z), lattice.y), lattice.x);
        // The gradients are a grid of 7 by 7, folded round an octahedron. Seven lie on the fold, where rounding
        // decides their side, so the grid is worked out in the paper's order.
        float index = screentone_remainder(hash, 49.0);
        vec2 grid = vec2(screentone_quotient(index, 7.0), screentone_remainder(index, 7.0)) * (2.0 / 7.0) + (1.0 / 14.0 - 1.0);
        float height = 1.0 - abs(grid.x) - abs(grid.y);
        vec4 gradient = vec4(height > 0.0 ? grid : grid - sign(grid), height, 0.0);
        sum += screentone_share(gradient, vec4(inside - steps + corner / 6.0, 0.0), 0.6);
    }
    return 42.0 * sum;
}
