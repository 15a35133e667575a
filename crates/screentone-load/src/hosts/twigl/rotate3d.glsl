// This is Rodrigues' formula, anticlockwise about the axis.
mat3 rotate3D(float angle, vec3 axis) {
    vec3 unit = normalize(axis);
    mat3 along = mat3(unit * unit.x, unit * unit.y, unit * unit.z);
    mat3 across = mat3(0.0, unit.z, -unit.y, -unit.z, 0.0, unit.x, unit.y, -unit.x, 0.0);
    return mat3(cos(angle)) + across * sin(angle) + along * (1.0 - cos(angle));
}
