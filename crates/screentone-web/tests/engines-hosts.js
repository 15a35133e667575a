// Hosts for exported code, which run in the page. Each does what the export's comments ask, and returns RGBA
// bytes with the top row first.

import * as THREE from "three";

const canvas = document.createElement("canvas");
const gl = canvas.getContext("webgl2", { antialias: false });

async function bitmap(file) {
  const blob = await (await fetch(encodeURIComponent(file))).blob();
  return createImageBitmap(blob, { imageOrientation: "flipY", premultiplyAlpha: "none", colorSpaceConversion: "none" });
}

function read(gl, width, height) {
  const bytes = new Uint8Array(4 * width * height);
  for (let row = 0; row < height; row++) {
    gl.readPixels(0, height - 1 - row, width, 1, gl.RGBA, gl.UNSIGNED_BYTE, bytes, 4 * width * row);
  }
  return [...bytes];
}

/** `images` are [sampler, file, filter, wrap]. Every `in vec2` gets the place in the picture. */
export async function webgl({ fragment, width, height, values, images, vRunsDown }) {
  const inputs = [...fragment.matchAll(/^in (?:highp )?vec2 (\w+);/gm)].map(([, name]) => name);
  const vertex = `#version 300 es
    ${inputs.map((name) => `out vec2 ${name};`).join("")}
    void main() {
      vec2 at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.;
      ${inputs.map((name) => `${name} = vec2(at.x, ${vRunsDown ? "1. - at.y" : "at.y"});`).join("")}
      gl_Position = vec4(at * 2. - 1., 0, 1);
    }`;
  const program = gl.createProgram();
  for (const [stage, text] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ]) {
    const shader = gl.createShader(stage);
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader) + text);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
  gl.useProgram(program);

  const given = { ...values, iChannelResolution: Array(12).fill(1) };
  for (const [index, [name, file, filter, wrap]] of images.entries()) {
    const image = await bitmap(file);
    gl.activeTexture(gl.TEXTURE1 + index);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
    if (filter === "mipmap") gl.generateMipmap(gl.TEXTURE_2D);
    const small = { nearest: gl.NEAREST, linear: gl.LINEAR, mipmap: gl.LINEAR_MIPMAP_LINEAR }[filter];
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, small);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter === "nearest" ? gl.NEAREST : gl.LINEAR);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) {
      gl.texParameteri(
        gl.TEXTURE_2D,
        axis,
        { clamp: gl.CLAMP_TO_EDGE, repeat: gl.REPEAT, mirror: gl.MIRRORED_REPEAT }[wrap],
      );
    }
    Object.assign(given, { [name]: [index + 1], [`${name}Resolution`]: [image.width, image.height] });
    if (name.startsWith("iChannel")) given.iChannelResolution.splice(3 * name.at(-1), 2, image.width, image.height);
  }
  const setters = {
    [gl.FLOAT]: "1f",
    [gl.FLOAT_VEC2]: "2f",
    [gl.FLOAT_VEC3]: "3f",
    [gl.INT]: "1i",
    [gl.SAMPLER_2D]: "1i",
  };
  for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); index++) {
    const { name, type, size } = gl.getActiveUniform(program, index);
    // SPIRV-Cross puts the uniforms in a struct, and an underscore before some.
    const value = given[name.replace(/^.*\._?|\[0\]$/g, "")]?.slice(0, size * setters[type][0]);
    if (value) gl[`uniform${setters[type]}v`](gl.getUniformLocation(program, name), value);
  }
  Object.assign(canvas, { width, height });
  gl.viewport(0, 0, width, height);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  return read(gl, width, height);
}

let device;

/** `images` are [binding, file, filter, wrap], and `words` fills the uniform buffer. Only level 0 is made. */
export async function webgpu({ code, width, height, words, images }) {
  device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
  device.pushErrorScope("validation");
  const [module, format] = [device.createShaderModule({ code }), "rgba8unorm"];
  const { COPY_DST, MAP_READ, UNIFORM } = GPUBufferUsage;
  const buffer = device.createBuffer({ size: 4 * words.length + 4, usage: UNIFORM | COPY_DST });
  device.queue.writeBuffer(buffer, 0, new Uint32Array(words));
  const entries = words.length ? [{ binding: 0, resource: { buffer } }] : [];
  const { COPY_SRC, RENDER_ATTACHMENT, TEXTURE_BINDING } = GPUTextureUsage;
  const usage = GPUTextureUsage.COPY_DST | COPY_SRC | RENDER_ATTACHMENT | TEXTURE_BINDING;
  for (const [binding, file, filter, wrap] of images) {
    const source = await bitmap(file);
    const texture = device.createTexture({ size: [source.width, source.height], format, usage });
    device.queue.copyExternalImageToTexture({ source }, { texture }, [source.width, source.height]);
    const magFilter = filter === "nearest" ? filter : "linear";
    const addressModeU = { clamp: "clamp-to-edge", repeat: "repeat", mirror: "mirror-repeat" }[wrap];
    const sampler = device.createSampler({ magFilter, minFilter: magFilter, addressModeU, addressModeV: addressModeU });
    entries.push({ binding: +binding, resource: texture.createView() }, { binding: +binding + 1, resource: sampler });
  }
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module },
    fragment: { module, targets: [{ format }] },
  });
  const texture = device.createTexture({ size: [width, height], format, usage });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }],
  });
  pass.setPipeline(pipeline);
  if (entries.length) pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.draw(3);
  pass.end();
  const result = device.createBuffer({ size: 4 * width * height, usage: COPY_DST | MAP_READ });
  encoder.copyTextureToBuffer({ texture }, { buffer: result, bytesPerRow: 4 * width }, [width, height]);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  await result.mapAsync(GPUMapMode.READ);
  return [...new Uint8Array(result.getMappedRange())];
}

const renderer = new THREE.WebGLRenderer();
renderer.toneMapping = THREE.ACESFilmicToneMapping;
renderer.debug.onShaderError = (gl, program, _, fragment) => {
  throw new Error(gl.getProgramInfoLog(program) + gl.getShaderInfoLog(fragment) + gl.getShaderSource(fragment));
};

/** With `viaTarget`, it draws in linear light and three.js shows that, as post-processing does. */
export async function three({ file, width, height, seconds, viaTarget }) {
  const { createMaterial, setSize, setTime } = await import(`./${encodeURIComponent(file)}`);
  const manager = new THREE.LoadingManager();
  const loaded = new Promise((resolve, reject) => Object.assign(manager, { onLoad: resolve, onError: reject }));
  manager.itemStart("");
  const material = createMaterial(manager);
  manager.itemEnd("");
  await loaded;
  setTime(material, seconds);
  setSize?.(material, width, height);

  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material);
  const camera = new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1);
  renderer.setSize(width, height);
  if (viaTarget) {
    const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.HalfFloatType });
    renderer.setRenderTarget(target);
    renderer.render(mesh, camera);
    renderer.setRenderTarget(null);
    mesh.material = new THREE.MeshBasicMaterial({ map: target.texture, toneMapped: false });
  }
  renderer.render(mesh, camera);
  return read(renderer.getContext(), width, height);
}

/**
 * A lit export on a plane, under a light from the upper left. With `maps`, three.js's own material draws those files
 * instead. `colours` changes uniforms as a colour picker would.
 */
export async function threeLit({ file, maps, width, height, seconds, colours = {} }) {
  let material;
  if (maps) {
    const load = async (name, colorSpace = THREE.NoColorSpace) =>
      Object.assign(await new THREE.TextureLoader().loadAsync(`/${maps}_${name}.png`), { colorSpace });
    const packed = await load("orm");
    material = new THREE.MeshStandardMaterial({
      map: await load("color", THREE.SRGBColorSpace),
      emissiveMap: await load("emission", THREE.SRGBColorSpace),
      normalMap: await load("normal"),
      ...{ aoMap: packed, roughnessMap: packed, metalnessMap: packed, metalness: 1, emissive: 0xffffff },
    });
  } else {
    const { createMaterial, setTime } = await import(`./${file}`);
    material = createMaterial();
    setTime(material, seconds);
    for (const [name, hex] of Object.entries(colours)) material.uniforms[name].value.set(hex);
  }
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(-1, 2, 2);
  const plane = new THREE.Mesh(new THREE.PlaneGeometry(width / height, 1), material);
  // Without tangents, three.js flattens a normal map along the shorter side of a picture.
  if (maps) plane.geometry.computeTangents();
  const scene = new THREE.Scene().add(plane, sun, new THREE.AmbientLight(0xffffff, 1));
  const camera = new THREE.OrthographicCamera(-width / height / 2, width / height / 2, 0.5, -0.5, -1, 1);
  renderer.setSize(width, height);
  renderer.render(scene, camera);
  return read(renderer.getContext(), width, height);
}
