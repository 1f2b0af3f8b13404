# The public names. Type checkers and editors read this file, and so does __init__.py.

from simstudy.api import draw as draw, replay as replay, run as run
from simstudy.core.errors import (
    FitError as FitError,
    InputError as InputError,
    RunError as RunError,
    SimstudyError as SimstudyError,
)
from simstudy.core.fits import Fit as Fit
from simstudy.core.outputs import Estimate as Estimate
from simstudy.dgp.beta import (
    Dense as Dense,
    GeometricDecay as GeometricDecay,
    GivenBeta as GivenBeta,
    PolynomialDecay as PolynomialDecay,
    Sparse as Sparse,
)
from simstudy.dgp.custom import CustomDGP as CustomDGP
from simstudy.dgp.data_file import DataFile as DataFile
from simstudy.dgp.draw import Draw as Draw
from simstudy.dgp.noise import (
    Clustered as Clustered,
    GivenVariances as GivenVariances,
    Heteroskedastic as Heteroskedastic,
    Normal as Normal,
    Skewed as Skewed,
    StudentT as StudentT,
)
from simstudy.dgp.normal_means import NormalMeans as NormalMeans
from simstudy.dgp.regression import Regression as Regression
from simstudy.dgp.treatment import Treatment as Treatment
from simstudy.dgp.x import (
    AR1 as AR1,
    Equicorrelated as Equicorrelated,
    GivenCovariance as GivenCovariance,
    GivenX as GivenX,
    Independent as Independent,
    Orthonormal as Orthonormal,
)
from simstudy.estimators.adaptive_lasso import AdaptiveLasso as AdaptiveLasso
from simstudy.estimators.as_sklearn import as_sklearn as as_sklearn
from simstudy.estimators.dml import DML as DML
from simstudy.estimators.effect_selection import (
    DoubleSelection as DoubleSelection,
    LongRegression as LongRegression,
    OracleControls as OracleControls,
    PartiallingOut as PartiallingOut,
    SingleSelection as SingleSelection,
)
from simstudy.estimators.elastic_net import ElasticNet as ElasticNet
from simstudy.estimators.lasso import Lasso as Lasso, PostLasso as PostLasso
from simstudy.estimators.least_squares import (
    OLS as OLS,
    OracleOLS as OracleOLS,
    Ridgeless as Ridgeless,
)
from simstudy.estimators.relaxed_lasso import RelaxedLasso as RelaxedLasso
from simstudy.estimators.ridge import Ridge as Ridge
from simstudy.estimators.selection import BestSubset as BestSubset, Stepwise as Stepwise
from simstudy.estimators.stein import (
    OracleShrinkage as OracleShrinkage,
    Pretest as Pretest,
    Shrinkage as Shrinkage,
    SteinRule as SteinRule,
    Unshrunk as Unshrunk,
)
from simstudy.estimators.tuned import Tuned as Tuned
from simstudy.report.results import Results as Results, load as load
from simstudy.theory.norms import norm as norm
from simstudy.theory.penalty_scales import (
    from_glmnet as from_glmnet,
    from_sklearn as from_sklearn,
    to_glmnet as to_glmnet,
    to_sklearn as to_sklearn,
)

__version__: str
