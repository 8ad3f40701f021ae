/** SIB2 to SIB5: which cells an idle phone moves to, and when (TS 38.331, 6.3.1). */

import {
  bitString,
  choice,
  enumerated,
  extensible,
  integer,
  octetString,
  optional,
  sequence,
  sequenceOf,
} from "../asn1.ts";
import { frequencyBandList } from "./carrier.ts";
import { MAX_ARFCN, MAX_PCI, rsrpRange, subcarrierSpacing } from "./common.ts";

const boolean = enumerated("false true");
const lateNonCriticalExtension = optional(octetString);
const threshold = integer(0, 31);
const priority = integer(0, 7);
const subPriority = optional(enumerated("oDot2 oDot4 oDot6 oDot8"));
const tReselection = integer(0, 7);
const qRxLevMin = integer(-70, -22);
const qQualMin = integer(-43, -12);
const pMax = integer(-30, 33);
const physCellId = integer(0, MAX_PCI);
const levelOffset = optional(integer(1, 8));
const qOffsetRange = enumerated(`dB-24 dB-22 dB-20 dB-18 dB-16 dB-14 dB-12 dB-10 dB-8 dB-6 dB-5 dB-4 dB-3 dB-2 dB-1 dB0
  dB1 dB2 dB3 dB4 dB5 dB6 dB8 dB10 dB12 dB14 dB16 dB18 dB20 dB22 dB24`);
const cellRange = optional(enumerated("n4 n8 n12 n16 n24 n32 n48 n64 n84 n96 n128 n168 n252 n504 n1008 spare1"));
const excludedCellList = optional(sequenceOf(sequence({ start: physCellId, range: cellRange }), 1, 16));
const threshXQ = optional(sequence({ threshXHighQ: threshold, threshXLowQ: threshold }));

const scaleFactor = enumerated("oDot25 oDot5 oDot75 lDot0");
const speedStateScaleFactors = optional(sequence({ sfMedium: scaleFactor, sfHigh: scaleFactor }));

const beamConsolidation = {
  nrofSsBlocksToAverage: optional(integer(2, 16)),
  absThreshSsBlocksConsolidation: optional(sequence({
    thresholdRsrp: optional(rsrpRange),
    thresholdRsrq: optional(integer(0, 127)),
    thresholdSinr: optional(integer(0, 127)),
  })),
};

const ssbMtc = sequence({
  periodicityAndOffset: choice({
    sf5: integer(0, 4),
    sf10: integer(0, 9),
    sf20: integer(0, 19),
    sf40: integer(0, 39),
    sf80: integer(0, 79),
    sf160: integer(0, 159),
  }),
  duration: enumerated("sf1 sf2 sf3 sf4 sf5"),
});

const ssbToMeasure = choice({
  shortBitmap: bitString(4),
  mediumBitmap: bitString(8),
  // 64 bits, in halves that a number can hold.
  longBitmap: sequenceOf(bitString(32), 2),
});

const ssRssiMeasurement = sequence({
  // BIT STRING (SIZE (1..80)) is encoded as a list of so many bits is.
  measurementSlots: sequenceOf(bitString(1), 1, 80),
  endSymbol: integer(0, 3),
});

const neighbourCell = sequence({
  physCellId,
  qOffsetCell: qOffsetRange,
  qRxLevMinOffsetCell: levelOffset,
  qRxLevMinOffsetCellSul: levelOffset,
  qQualMinOffsetCell: levelOffset,
}, extensible);

const evaluationTime = enumerated("s30 s60 s120 s180 s240 spare3 spare2 spare1");
const hysteresisScale = enumerated("dB-6 dB-4 dB-2 dB0");

export const sib2 = sequence({
  cellReselectionInfoCommon: sequence({
    ...beamConsolidation,
    rangeToBestCell: optional(qOffsetRange),
    qHyst: enumerated("dB0 dB1 dB2 dB3 dB4 dB5 dB6 dB8 dB10 dB12 dB14 dB16 dB18 dB20 dB22 dB24"),
    speedStateReselectionPars: optional(sequence({
      mobilityStateParameters: sequence({
        tEvaluation: evaluationTime,
        tHystNormal: evaluationTime,
        nCellChangeMedium: integer(1, 16),
        nCellChangeHigh: integer(1, 16),
      }),
      qHystSf: sequence({ sfMedium: hysteresisScale, sfHigh: hysteresisScale }),
    })),
  }, extensible),
  cellReselectionServingFreqInfo: sequence({
    sNonIntraSearchP: optional(threshold),
    sNonIntraSearchQ: optional(threshold),
    threshServingLowP: threshold,
    threshServingLowQ: optional(threshold),
    cellReselectionPriority: priority,
    cellReselectionSubPriority: subPriority,
  }, extensible),
  intraFreqCellReselectionInfo: sequence({
    qRxLevMin,
    qRxLevMinSul: optional(qRxLevMin),
    qQualMin: optional(qQualMin),
    sIntraSearchP: threshold,
    sIntraSearchQ: optional(threshold),
    tReselectionNr: tReselection,
    frequencyBandList: optional(frequencyBandList),
    frequencyBandListSul: optional(frequencyBandList),
    pMax: optional(pMax),
    smtc: optional(ssbMtc),
    ssRssiMeasurement: optional(ssRssiMeasurement),
    ssbToMeasure: optional(ssbToMeasure),
    deriveSsbIndexFromCell: boolean,
  }, extensible),
}, extensible);

export const sib3 = sequence({
  intraFreqNeighCellList: optional(sequenceOf(neighbourCell, 1, 16)),
  intraFreqExcludedCellList: excludedCellList,
  lateNonCriticalExtension,
}, extensible);

const interFreqCarrierFreqInfo = sequence({
  dlCarrierFreq: integer(0, MAX_ARFCN),
  frequencyBandList: optional(frequencyBandList),
  frequencyBandListSul: optional(frequencyBandList),
  ...beamConsolidation,
  smtc: optional(ssbMtc),
  ssbSubcarrierSpacing: subcarrierSpacing,
  ssbToMeasure: optional(ssbToMeasure),
  deriveSsbIndexFromCell: boolean,
  ssRssiMeasurement: optional(ssRssiMeasurement),
  qRxLevMin,
  qRxLevMinSul: optional(qRxLevMin),
  qQualMin: optional(qQualMin),
  pMax: optional(pMax),
  tReselectionNr: tReselection,
  tReselectionNrSf: speedStateScaleFactors,
  threshXHighP: threshold,
  threshXLowP: threshold,
  threshXQ,
  cellReselectionPriority: optional(priority),
  cellReselectionSubPriority: subPriority,
  // DEFAULT dB0, which has a presence bit as OPTIONAL does.
  qOffsetFreq: optional(qOffsetRange),
  interFreqNeighCellList: optional(sequenceOf(neighbourCell, 1, 16)),
  interFreqExcludedCellList: excludedCellList,
}, extensible);

export const sib4 = sequence({
  interFreqCarrierFreqList: sequenceOf(interFreqCarrierFreqInfo, 1, 8),
  lateNonCriticalExtension,
}, extensible);

const eutraPhysCellId = integer(0, 503);

const eutraMultiBandInfo = sequence({
  eutraFreqBandIndicator: integer(1, 256),
  eutraNsPmaxList: optional(sequenceOf(
    sequence({ additionalPmax: optional(pMax), additionalSpectrumEmission: optional(integer(1, 288)) }),
    1,
    8,
  )),
});

const eutraNeighbourCell = sequence({
  physCellId: eutraPhysCellId,
  dummy: qOffsetRange,
  qRxLevMinOffsetCell: levelOffset,
  qQualMinOffsetCell: levelOffset,
});

const eutraCellRange = sequence({
  start: eutraPhysCellId,
  range: optional(enumerated("n4 n8 n12 n16 n24 n32 n48 n64 n84 n96 n128 n168 n252 n504 spare2 spare1")),
});

const carrierFreqEutra = sequence({
  carrierFreq: integer(0, 262143),
  eutraMultiBandInfoList: optional(sequenceOf(eutraMultiBandInfo, 1, 8)),
  eutraFreqNeighCellList: optional(sequenceOf(eutraNeighbourCell, 1, 8)),
  eutraExcludedCellList: optional(sequenceOf(eutraCellRange, 1, 16)),
  allowedMeasBandwidth: enumerated("mbw6 mbw15 mbw25 mbw50 mbw75 mbw100"),
  presenceAntennaPort1: boolean,
  cellReselectionPriority: optional(priority),
  cellReselectionSubPriority: subPriority,
  threshXHigh: threshold,
  threshXLow: threshold,
  qRxLevMin,
  qQualMin: integer(-34, -3),
  pMaxEutra: pMax,
  threshXQ,
});

export const sib5 = sequence({
  carrierFreqListEutra: optional(sequenceOf(carrierFreqEutra, 1, 8)),
  tReselectionEutra: tReselection,
  tReselectionEutraSf: speedStateScaleFactors,
  lateNonCriticalExtension,
}, extensible);
