-- Drives along +X to the goal, and holds its heading by turning one side faster than the other.
-- Each axle is a servo, so the outputs are the angles that the wheels should have reached.
local RADIUS, ACCELERATION, STEERING = 0.3, 0.25, 1.5
local speed, arrived = 0, false

function on_start()
  outputs.left, outputs.right = 0, 0
end

function on_tick(t, dt)
  local to_go = math.max(inputs.goal - inputs.x, 0)
  speed = math.min(speed + ACCELERATION * dt, inputs.top_speed, math.sqrt(2 * ACCELERATION * to_go))
  local turn = STEERING * inputs.yaw * speed
  outputs.left = outputs.left - (speed + turn) / RADIUS * dt
  outputs.right = outputs.right - (speed - turn) / RADIUS * dt
  if to_go < 0.01 and not arrived then
    arrived = true
    scrim.emit("arrived", string.format("x = %.2f m", inputs.x))
  end
end
