/** The cell's carriers: frequencies, initial bandwidth parts, paging, and the TDD pattern. */

import {
  bitString,
  choice,
  enumerated,
  extensible,
  integer,
  nullType,
  optional,
  sequence,
  sequenceOf,
} from "../asn1.ts";
import { bwp, flag, MAX_ARFCN, setupRelease, subcarrierSpacing } from "./common.ts";
import { pdcchConfigCommon } from "./pdcch.ts";
import { rachConfigCommon } from "./rach.ts";

const pMax = integer(-30, 33);
const mappingType = enumerated("typeA typeB");
const startSymbolAndLength = integer(0, 127);

const nrNsPmaxValue = sequence({ additionalPmax: optional(pMax), additionalSpectrumEmission: integer(0, 7) });

const nrMultiBandInfo = sequence({
  freqBandIndicatorNr: optional(integer(1, 1024)),
  nrNsPmaxList: optional(sequenceOf(nrNsPmaxValue, 1, 8)),
});

const scsSpecificCarrier = sequence({
  offsetToCarrier: integer(0, 2199),
  subcarrierSpacing,
  carrierBandwidth: integer(1, 275),
}, extensible);

export const frequencyBandList = sequenceOf(nrMultiBandInfo, 1, 8);
const scsSpecificCarrierList = sequenceOf(scsSpecificCarrier, 1, 5);

const pdschTimeDomainResourceAllocation = sequence({ k0: optional(integer(0, 32)), mappingType, startSymbolAndLength });

const pdschConfigCommon = sequence({
  pdschTimeDomainAllocationList: optional(sequenceOf(pdschTimeDomainResourceAllocation, 1, 16)),
}, extensible);

const pcchConfig = sequence({
  defaultPagingCycle: enumerated("rf32 rf64 rf128 rf256"),
  nAndPagingFrameOffset: choice({
    oneT: nullType,
    halfT: integer(0, 1),
    quarterT: integer(0, 3),
    oneEighthT: integer(0, 7),
    oneSixteenthT: integer(0, 15),
  }),
  ns: enumerated("four two one"),
  // Each alternative's full name lists every spacing that it serves; the first stands for it here.
  firstPdcchMonitoringOccasionOfPo: optional(choice({
    scs15KhzOneT: sequenceOf(integer(0, 139), 1, 4),
    scs30KhzOneT: sequenceOf(integer(0, 279), 1, 4),
    scs60KhzOneT: sequenceOf(integer(0, 559), 1, 4),
    scs120KhzOneT: sequenceOf(integer(0, 1119), 1, 4),
    scs120KhzHalfT: sequenceOf(integer(0, 2239), 1, 4),
    scs480KhzOneT: sequenceOf(integer(0, 4479), 1, 4),
    scs480KhzHalfT: sequenceOf(integer(0, 8959), 1, 4),
    scs480KhzQuarterT: sequenceOf(integer(0, 17919), 1, 4),
  })),
}, extensible);

const downlinkConfigCommonSib = sequence({
  frequencyInfoDl: sequence({ frequencyBandList, offsetToPointA: integer(0, 2199), scsSpecificCarrierList }),
  initialDownlinkBwp: sequence({
    genericParameters: bwp,
    pdcchConfigCommon: optional(setupRelease(pdcchConfigCommon)),
    pdschConfigCommon: optional(setupRelease(pdschConfigCommon)),
  }, extensible),
  bcchConfig: sequence({ modificationPeriodCoeff: enumerated("n2 n4 n8 n16") }, extensible),
  pcchConfig,
}, extensible);

const puschTimeDomainResourceAllocation = sequence({ k2: optional(integer(0, 32)), mappingType, startSymbolAndLength });

const puschConfigCommon = sequence({
  groupHoppingEnabledTransformPrecoding: optional(enumerated("enabled")),
  puschTimeDomainAllocationList: optional(sequenceOf(puschTimeDomainResourceAllocation, 1, 16)),
  msg3DeltaPreamble: optional(integer(-1, 6)),
  p0NominalWithGrant: optional(integer(-202, 24)),
}, extensible);

const pucchConfigCommon = sequence({
  pucchResourceCommon: optional(integer(0, 15)),
  pucchGroupHopping: enumerated("neither enable disable"),
  hoppingId: optional(integer(0, 1023)),
  p0Nominal: optional(integer(-202, 24)),
}, extensible);

const uplinkConfigCommonSib = sequence({
  frequencyInfoUl: sequence({
    frequencyBandList: optional(frequencyBandList),
    absoluteFrequencyPointA: optional(integer(0, MAX_ARFCN)),
    scsSpecificCarrierList,
    pMax: optional(pMax),
    frequencyShift7p5khz: flag,
  }, extensible),
  initialUplinkBwp: sequence({
    genericParameters: bwp,
    rachConfigCommon: optional(setupRelease(rachConfigCommon)),
    puschConfigCommon: optional(setupRelease(puschConfigCommon)),
    pucchConfigCommon: optional(setupRelease(pucchConfigCommon)),
  }, extensible),
  timeAlignmentTimerCommon: enumerated("ms500 ms750 ms1280 ms1920 ms2560 ms5120 ms10240 infinity"),
});

const tddUlDlPattern = sequence({
  dlUlTransmissionPeriodicity: enumerated("ms0p5 ms0p625 ms1 ms1p25 ms2 ms2p5 ms5 ms10"),
  nrofDownlinkSlots: integer(0, 320),
  nrofDownlinkSymbols: integer(0, 13),
  nrofUplinkSlots: integer(0, 320),
  nrofUplinkSymbols: integer(0, 13),
}, extensible);

export const servingCellConfigCommonSib = sequence({
  downlinkConfigCommon: downlinkConfigCommonSib,
  uplinkConfigCommon: optional(uplinkConfigCommonSib),
  supplementaryUplink: optional(uplinkConfigCommonSib),
  nTimingAdvanceOffset: optional(enumerated("n0 n25600 n39936")),
  ssbPositionsInBurst: sequence({ inOneGroup: bitString(8), groupPresence: optional(bitString(8)) }),
  ssbPeriodicityServingCell: enumerated("ms5 ms10 ms20 ms40 ms80 ms160"),
  tddUlDlConfigurationCommon: optional(sequence({
    referenceSubcarrierSpacing: subcarrierSpacing,
    pattern1: tddUlDlPattern,
    pattern2: optional(tddUlDlPattern),
  }, extensible)),
  ssPbchBlockPower: integer(-60, 50),
}, extensible);
