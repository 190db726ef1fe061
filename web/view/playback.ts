// The play button and the time slider.
import "@babylonjs/core/Animations/animatable.js";
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";

import { element } from "./panel.js";

/** Starts a group, paused at its first frame. */
function cue(group: AnimationGroup): void {
  group.start(true).pause();
  // Babylon.js has just put a key for frame 0 in front of each track, which hides any before that.
  for (const { animation } of group.targetedAnimations) {
    const keys = animation.getKeys();
    if (keys[0] && keys[1] && keys[1].frame < keys[0].frame) keys.shift();
  }
}

/** Shows the controls. `wake` is called whenever there is more to draw. */
export function offerPlayback(group: AnimationGroup, wake: () => void): void {
  const [button, slider, readout] = [element("button"), element("input"), element("output")];
  Object.assign(slider, { min: group.from, max: group.to });
  const show = (time: number) => {
    slider.valueAsNumber = time;
    readout.value = time.toFixed(group.to - group.from < 20 ? 2 : 0);
    button.textContent = group.isPlaying ? "Pause" : "Play";
    wake();
  };
  const toggle = () => {
    if (!group.isStarted) cue(group);
    if (group.isPlaying) group.pause();
    else group.play(true);
    show(slider.valueAsNumber);
  };

  button.addEventListener("click", toggle);
  addEventListener("keydown", ({ key, target }) => {
    if (key === " " && (target === document.body || target === slider || target === element("canvas")))
      toggle();
  });
  slider.addEventListener("input", () => {
    if (!group.isStarted) cue(group);
    group.pause().goToFrame(slider.valueAsNumber);
    show(slider.valueAsNumber);
  });
  group.getScene().onAfterRenderObservable.add(() => {
    if (group.isPlaying) show(group.getCurrentFrame());
  });
  show(group.from);
  element("nav").hidden = false;
}
