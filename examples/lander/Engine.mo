model Engine "A throttled rocket engine whose valve lags, and the tank that it empties"
  parameter Real full_thrust(unit = "N") = 4000;
  parameter Real exhaust_speed(unit = "m/s") = 3000;
  parameter Real valve_lag(unit = "s") = 0.15;
  parameter Real dry_mass(unit = "kg") = 600;
  parameter Real propellant_start(unit = "kg") = 100;

  input Real command = 0 "From 0 to 1";
  output Real thrust(unit = "N");
  output Real mass(unit = "kg");
  output Real propellant(unit = "kg", start = propellant_start, fixed = true);

  Real valve(start = 0, fixed = true);
equation
  valve_lag * der(valve) = min(max(command, 0), 1) - valve;
  thrust = full_thrust * valve * min(max(propellant, 0), 1) "It fades over the last kilogram";
  exhaust_speed * der(propellant) = -thrust;
  mass = dry_mass + propellant;
end Engine;
