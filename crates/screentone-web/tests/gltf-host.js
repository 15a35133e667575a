// Loads a .glb file in three.js, and draws it from the front.

import * as THREE from "three";
import { GLTFLoader } from "/addons/loaders/GLTFLoader.js";

const SIDE = 100;
const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(SIDE, SIDE);

/** The picture is one metre each way. Without `bumps`, the normal map is taken off. */
export async function draw(file, light, bumps) {
  const { scene } = await new GLTFLoader().loadAsync(file);
  if (!bumps) scene.children[0].material.normalMap = null;
  const lamp = new THREE.DirectionalLight(0xffffff, 3);
  lamp.position.set(...light);
  scene.add(lamp);
  const camera = new THREE.OrthographicCamera(-0.5, 0.5, 0.5, -0.5);
  camera.position.z = 3;
  renderer.render(scene, camera);
  return renderer.domElement.toDataURL();
}
