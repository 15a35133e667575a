float snoise2D(vec2 point) {
    const float UNSKEW = 0.21132487;
    vec2 cell = floor(point + (point.x + point.y) * 0.36602540);
    vec2 inside = point - cell + (cell.x + cell.y) * UNSKEW;
    // The simplex's corners step along the axes in the order of these ranks.
    vec2 rank = inside.x > inside.y ? vec2(0.0, 1.0) : vec2(1.0, 0.0);
    float sum = 0.0;
    for (float corner = 0.0; corner < 3.0; corner++) {
        vec2 steps = vec2(lessThan(rank, vec2(corner)));
        float hash = screentone_hash(screentone_hash(0.0, cell.y + steps.y), cell.x + steps.x);
        // The gradients are 41 points around a diamond.
        float along = 2.0 * screentone_remainder(hash, 41.0) / 41.0 - 1.0;
        vec4 gradient = vec4(along - floor(along + 0.5), abs(along) - 0.5, 0.0, 0.0);
        sum += screentone_share(gradient, vec4(inside - steps + corner * UNSKEW, 0.0, 0.0), 0.5);
    }
    return 130.0 * sum;
}
