# Settings for orders.csv, a made-up week of a shop that delivers by cargo bike.
columns:
  release: Ordered at
  size: Parcels
depot: {lat: 51.340, lon: 12.375}
timezone: Europe/Berlin
day_start: 10:00

couriers:
  - {name: early, count: 1, capacity: 8, speed: 15, shift: 10:00-17:00}
  - {name: late, count: 1, capacity: 8, speed: 15, shift: 16:00-23:30}
crowd:
  - {count: 1, capacity: 3, speed: 12, every: 30min, shift: 12:00-20:00}

metric: manhattan
promise: 75min
service: 2min
tick: 10min
weights: {per_km: 2.0, per_late_minute: 0.8}
