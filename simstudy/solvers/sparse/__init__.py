"""The exact solver for the Lasso and the elastic net.

It minimises ½‖y − Zβ‖² + level·Σ wⱼ|βⱼ| + ½·ridge·‖β‖² along falling levels. With c = Z'(y − Zβ),
the optimum has cⱼ − ridge·βⱼ = level·wⱼ·sign(βⱼ) on the active set and |cⱼ| ≤ level·wⱼ off it.

- `working_set` holds the columns in play, with their Gram matrix on the training rows. Where there
  are few columns, that is all of them. Otherwise it is the active ones and those about to enter.
- `active_set` keeps a Cholesky factor of the active block as columns enter and leave.
- `homotopy` follows the Lasso's piecewise-linear path from knot to knot.
- `newton` tests the conditions on every column, and takes steps until they hold. After the homotopy
  it is a certificate, and the repair for ties. The elastic net's path is curved, so there it does
  all the work.
- `dual_newton` takes over when the elastic net has about as many active columns as rows.
- `tracing` runs these down the levels for each fold.
- `careful` works from Z itself, in NumPy. It finds the Lasso's knots, and takes over any problem
  that is too close to singular for the kernels, which work from Z'Z.
- `path` is what estimators call.
"""
