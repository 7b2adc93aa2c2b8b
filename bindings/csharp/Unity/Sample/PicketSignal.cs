using UnityEngine;

namespace Picket.Sample
{
    /// <summary>Lets sensors see or hear this object. Add one for each sense.</summary>
    public sealed class PicketSignal : MonoBehaviour
    {
        public Sense sense = Sense.Vision;
        [Tooltip("Sensors of this team ignore it, so give it the team of any sensor on the same object.")]
        public string team = "player";
        [Tooltip("Above its position, where rays aim.")]
        public float[] heights = { 1.2f };
        public float soundRange = 10;
        [Tooltip("Whether obstacles weaken the sound.")]
        public bool attenuated = true;

        public Agent Agent { get; private set; }

        void OnEnable()
        {
            Agent = PicketManager.Current.Add(transform, team);
            Agent.World.CreateSignal(new SignalDef
            {
                Agent = Agent,
                Sense = sense,
                Heights = heights,
                Range = soundRange,
                Attenuated = attenuated
            });
        }

        void OnDisable()
        {
            if (Agent.Exists) Agent.Remove();
        }
    }
}
