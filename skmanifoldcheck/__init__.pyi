from . import datasets as datasets
from . import dimension as dimension
from . import inference as inference
from . import metrics as metrics
from . import plotting as plotting
from . import topology as topology
from .dimension import ElbowID as ElbowID
from .dimension import GavishDonohoPCA as GavishDonohoPCA
from .dimension import KaiserID as KaiserID
from .dimension import LevinaBickelID as LevinaBickelID
from .dimension import MultiscaleID as MultiscaleID
from .dimension import ParallelAnalysisID as ParallelAnalysisID
from .dimension import ParticipationRatioID as ParticipationRatioID
from .dimension import TwoNNID as TwoNNID
from .embedding import CosineTSNE as CosineTSNE
from .inference import check_embedding as check_embedding
from .inference import cluster_test as cluster_test
from .inference import compare_embeddings as compare_embeddings
from .inference import loop_test as loop_test
from .inference import separation_test as separation_test
from .inference import void_test as void_test
from .mixture import BetaMixture as BetaMixture
from .mixture import CircleModel as CircleModel
from .report import ManifoldCheck as ManifoldCheck
from .topology import PersistenceFeatures as PersistenceFeatures
from .topology import RipsPersistence as RipsPersistence

__version__: str
