"""The figures that the two studies report. They are shown beside ours, and nothing is fitted to them."""

import io

import pandas as pd

PAPER = "Souza, Ludermir & Almeida (2021)"
THESIS = "Valente's master's thesis (UFMG; also Valente, Braga & Pedrycz 2013)"
PAPER_METHODS = ["SOM", "K-means", "ASCA", "SOINN", "SOMK", "SOMAK", "ASCAK", "SOINAK"]
PAPER_RUNS = 30


def _table(text: str) -> pd.DataFrame:
    table = pd.read_csv(io.StringIO(text), sep=r"\s+", names=["dataset", *PAPER_METHODS], index_col=0)
    return table.rename_axis(columns="method")


# The mean entropy of the test folds over 30 runs. The paper calls Pima "Diabetes".
ENTROPY = _table("""
Lines         0.1304  0.0165  0.1132  0.0813  0.4789  0.1887  0.3621  0.2722
Banana        0.1095  0.4029  0.3432  0.0819  0.4253  0.3326  0.2310  0.1840
Highleyman    0.2831  0.4909  0.3856  0.0870  0.4539  0.4000  0.2215  0.1504
Spherical     0.4481  0.5145  0.4159  0.0838  0.5208  0.4338  0.1947  0.2185
Simple        0.4343  0.4207  0.3766  0.0829  0.4934  0.3267  0.2116  0.1686
Balance       0.3224  0.1052  0.2001  0.0839  0.3784  0.2093  0.2606  0.1896
CMC           0.4743  0.1145  0.2954  0.0703  0.4414  0.2546  0.2245  0.2103
Dermatology   0.3723  0.1086  0.1622  0.0804  0.3676  0.2381  0.2220  0.2387
Pima          0.4914  0.1157  0.3643  0.0892  0.5144  0.4643  0.2393  0.1999
Glass         0.4080  0.1310  0.2149  0.0998  0.3758  0.2331  0.2467  0.2400
""")

# Its standard deviation over the runs.
ENTROPY_SD = _table("""
Lines         0.0325  0.0035  0.0266  0.0081  0.0130  0.0534  0.1624  0.1173
Banana        0.0216  0.0203  0.0845  0.0049  0.0318  0.0877  0.1017  0.0835
Highleyman    0.0236  0.0110  0.0880  0.0259  0.0257  0.0720  0.0739  0.0688
Spherical     0.0203  0.0038  0.0763  0.0280  0.0069  0.0627  0.0805  0.0790
Simple        0.0230  0.0198  0.0864  0.0287  0.0223  0.1103  0.0907  0.0898
Balance       0.0112  0.0321  0.0403  0.0179  0.0297  0.0692  0.0901  0.0875
CMC           0.0106  0.0334  0.0692  0.0191  0.0201  0.0745  0.0869  0.1010
Dermatology   0.0289  0.0262  0.0454  0.0225  0.0246  0.0604  0.0806  0.0973
Pima          0.0078  0.0379  0.0866  0.0314  0.0062  0.0739  0.0606  0.0849
Glass         0.0197  0.0364  0.0593  0.0431  0.0281  0.0624  0.0736  0.0833
""")

# The mean time in MATLAB; no unit is given.
TIME = _table("""
Lines           5.72    0.45   13.10   16.79    6.87    6.69   13.10   17.40
Banana          6.49    0.34   20.09   16.57    7.65    8.07   20.89   17.40
Highleyman      6.45    0.33   18.04   16.41    7.60    7.41   19.62   17.09
Spherical       6.58    0.33   21.11   16.87    7.73    8.28   26.42   17.34
Simple          6.39    0.32   16.16    7.55    8.14    8.14   22.19   16.75
Balance         3.47    0.07    4.79    5.86    4.45    4.46    5.18    6.37
CMC            14.04    0.07   93.97   40.52   15.43   15.45  101.97   41.52
Dermatology    29.09    0.06    1.07    2.05   30.10   29.54    1.39    2.09
Pima            5.93    0.05   21.90   10.09    7.11    6.76   28.08   11.56
Glass           4.43    0.04    1.02    0.45    5.20    4.72    1.16    0.54
""")

# The number of groups that each index chose, from the text of the thesis.
THESIS_PICKS = pd.DataFrame.from_dict(
    {
        "A1": ["5", "5", "5", "5", "5", "5"],
        "B1": ["3", "disturbed", "3", "3", "3", "3"],
        "C1": ["4", "4", "4", "4", "4", "4"],
        "C2": ["not 4", "not 4", "4", "4", "4", "2 or 4"],
        "Iris": ["2", "2", "2", "scattered", "scattered", "2"],
        "Wine": ["2", "2", "2 or 3", "scattered, high", "nearly always 3", "2"],
        "Glass": ["2", "2", "2", "scattered", "scattered", "2"],
        "Wdbc": ["2", "2", "2", "mostly 9", "2", "2"],
    },
    orient="index",
    columns=["pc", "pe", "mpc", "fs", "xb", "br_thesis"],
)
