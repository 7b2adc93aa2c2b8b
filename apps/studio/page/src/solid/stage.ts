// The three.js side of the 3D view: its renderer, its two cameras, and the bodies.
import {
  CapsuleGeometry,
  Color,
  ConeGeometry,
  DirectionalLight,
  GridHelper,
  Group,
  HemisphereLight,
  InstancedMesh,
  LineSegments,
  Mesh,
  MeshLambertMaterial,
  Object3D,
  PerspectiveCamera,
  Plane,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import type { Body } from '../api';
import type { Size } from '../hooks';
import type { Box } from '../map/camera';
import type { Point } from './geometry';

const RADIANS = Math.PI / 180;
const ORBIT_FOV = 45;
const EYE_FOV = 75;
const bodyMaterial = new MeshLambertMaterial();

/** Without eyes, it is as tall as one who has them. */
export const eyeOf = ({ x, y, z, eye }: Body): Point => [x, y + (eye?.height ?? 1.6), z];

export class Stage {
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly orbiting = new PerspectiveCamera(ORBIT_FOV, 1, 0.2, 5000);
  private readonly looking = new PerspectiveCamera(EYE_FOV, 1, 0.1, 5000);
  private readonly controls: OrbitControls;
  private readonly parts = new Map<string, Object3D>();
  private camera = this.orbiting;
  private bodies: Body[] = [];
  private size: Size = { width: 0, height: 0 };
  private request = 0;
  /** Called after each picture, for what is drawn over it. */
  onDraw?: () => void;

  /** Throws if there is no WebGL. */
  constructor(canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.controls = new OrbitControls(this.orbiting, canvas);
    this.controls.screenSpacePanning = false;
    this.controls.addEventListener('change', () => this.redraw());
    const sun = new DirectionalLight(0xffffff, 1.3);
    sun.position.set(-1, 3, 2);
    this.scene.background = new Color('#0f1217');
    this.scene.add(sun, new HemisphereLight(0xffffff, 0x404858, 1.3));
  }

  dispose() {
    for (const name of this.parts.keys()) this.show(name, new Group());
    cancelAnimationFrame(this.request);
    this.controls.dispose();
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }

  /** Many changes in one frame cost one picture. */
  redraw() {
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => {
      this.renderer.render(this.scene, this.camera);
      this.onDraw?.();
    });
  }

  resize(size: Size) {
    this.size = size;
    this.renderer.setPixelRatio(devicePixelRatio);
    this.renderer.setSize(size.width, size.height, false);
    for (const camera of [this.orbiting, this.looking]) {
      camera.aspect = size.width / size.height;
      camera.updateProjectionMatrix();
    }
    this.redraw();
  }

  /** Replaces the part of that name, and frees the old one. */
  show(name: string, part: Object3D) {
    this.parts
      .get(name)
      ?.removeFromParent()
      .traverse((old) => {
        if (old instanceof Mesh || old instanceof LineSegments) old.geometry.dispose();
        if (old instanceof InstancedMesh) old.dispose();
      });
    this.parts.set(name, part);
    this.scene.add(part);
    this.redraw();
  }

  showBodies(bodies: Body[], colorOf: (body: Body) => string, noseColorOf: (body: Body) => string) {
    const trunks = new InstancedMesh(new CapsuleGeometry(1, 2, 3, 10), bodyMaterial, bodies.length);
    const noses = new InstancedMesh(new ConeGeometry(0.16, 0.45, 6).rotateX(-Math.PI / 2), bodyMaterial, bodies.length);
    const pose = new Object3D();
    bodies.forEach((body, index) => {
      const [x, eyeY, z] = eyeOf(body);
      const height = eyeY - body.y + 0.2;
      pose.rotation.y = -body.facing * RADIANS;
      pose.position.set(x, body.y + height / 2, z);
      pose.scale.set(body.radius, height / 4, body.radius);
      pose.updateMatrix();
      trunks.setMatrixAt(index, pose.matrix);
      trunks.setColorAt(index, new Color(colorOf(body)));
      pose.position.y = eyeY - 0.1;
      pose.scale.setScalar(1);
      pose.translateZ(-body.radius).updateMatrix();
      noses.setMatrixAt(index, pose.matrix);
      noses.setColorAt(index, new Color(noseColorOf(body)));
    });
    this.bodies = bodies;
    this.show('trunks', trunks);
    this.show('noses', noses);
  }

  /** Hides all that is higher. */
  cutAbove(height: number) {
    this.renderer.clippingPlanes = height < Infinity ? [new Plane(new Vector3(0, -1, 0), height)] : [];
    this.redraw();
  }

  /** Looks at the whole box from the south, and lays a grid of metres under it. */
  fit({ left, top, right, bottom }: Box, [low, high]: [number, number]) {
    const span = Math.max((right - left) / Math.min(this.orbiting.aspect, 1.6), bottom - top, (high - low) * 1.5, 4);
    this.controls.target.set((left + right) / 2, (low + high) / 2, (top + bottom) / 2);
    this.orbiting.position.set(0, 1.25 * span, 0.95 * span).add(this.controls.target);
    this.controls.update();
    const side = 2 * Math.ceil(Math.min(Math.max(right - left, bottom - top) * 0.6, 250));
    const grid = new GridHelper(side, side, '#222936', '#222936');
    grid.position.set(Math.round(this.controls.target.x), low - 0.3, Math.round(this.controls.target.z));
    this.show('grid', grid);
  }

  /** Moves the orbit's centre there, and keeps the angle and the distance. */
  centreOn(point: Point) {
    const shift = new Vector3(...point).sub(this.controls.target);
    this.controls.target.add(shift);
    this.orbiting.position.add(shift);
    this.controls.update();
  }

  /** With nobody, the view orbits again. */
  lookThrough(body: Body | undefined) {
    this.camera = body ? this.looking : this.orbiting;
    this.controls.enabled = !body;
    if (body) {
      this.looking.position.set(...eyeOf(body));
      this.looking.rotation.set(
        (body.eye?.pitch ?? 0) * RADIANS,
        -(body.eye?.facing ?? body.facing) * RADIANS,
        0,
        'YXZ',
      );
    }
    this.redraw();
  }

  /** In pixels from the top left corner; undefined if it is behind the camera. */
  toScreen(point: Point): [number, number] | undefined {
    const { x, y, z } = new Vector3(...point).project(this.camera);
    return Math.abs(z) < 1 ? [((1 + x) * this.size.width) / 2, ((1 - y) * this.size.height) / 2] : undefined;
  }

  bodyAt(left: number, top: number): Body | undefined {
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2((2 * left) / this.size.width - 1, 1 - (2 * top) / this.size.height), this.camera);
    const trunks = this.parts.get('trunks');
    return trunks && this.bodies[ray.intersectObject(trunks)[0]?.instanceId ?? -1];
  }
}
